"""Kinds of page and of control: what stays the same when the data on a page changes."""

import re
from urllib.parse import urlsplit

from envs import Element, Observation
from webagent.forms import fields_of


def path_kind(url: str) -> str:
    """The address's path and route, with segments that look like identifiers masked."""
    parts = urlsplit(url)
    path = parts.path + (f"#{parts.fragment}" if "/" in parts.fragment else "")
    return re.sub(r"[^/]*(?:\d|[A-Z]{3})[^/]*", "*", path.partition("?")[0]) or "/"


def page_kind(seen: Observation) -> tuple[str, ...]:
    buttons = {control_kind(element) for element in seen.elements if element.role == "button"}
    return (path_kind(seen.url), *sorted(buttons | {field.name for field in fields_of(seen)}))


def control_kind(element: Element) -> str:
    return f"{element.role} {without_numbers(element.name)}"


def address_kind(element: Element) -> str | None:
    """The kind of path that a link leads to, unless a script decides that."""
    plain = element.href.startswith("http") and not element.href.endswith("#")
    return path_kind(element.href) if plain else None


def without_numbers(name: str) -> str:
    return re.sub(r"\d+(?:[.,:]\d+)*", "#", name)


def relative_address(url: str) -> str:
    """The address without its origin, which changes each time a bundled site starts."""
    return urlsplit(url)._replace(scheme="", netloc="").geturl() or "/"
