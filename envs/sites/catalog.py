"""The bundled sites, by name. Each is imported only when it is started."""

from contextlib import AbstractContextManager
from importlib.util import find_spec

from envs.env import SetupError
from envs.sites.site import Site

SITE_NAMES = ("flights", "shop", "forum", "tracker")
"""Beside these, `miniwob/TASK` names a page of MiniWoB++."""


def start_site(name: str, port: int = 0) -> AbstractContextManager[Site]:
    """Start a private copy of a bundled site on loopback; it stops when the block ends."""
    family, _, task = name.partition("/")
    if family == "miniwob" and task:
        _require_extra("miniwob", family, modules=["miniwob"])
        from envs.sites.miniwob import start_miniwob

        return start_miniwob(task, port)
    if name == "flights":
        from envs.sites.flights import start_flights

        return start_flights(port)
    if name in SITE_NAMES:
        _require_extra("sites", name, modules=["oscar", "machina", "trac"])
        from envs.sites.hosting import start_application

        return start_application(name, port)
    raise SetupError(f"there is no site {name!r}; use {', '.join(SITE_NAMES)} or miniwob/TASK")


def _require_extra(extra: str, site: str, modules: list[str]) -> None:
    if not all(map(find_spec, modules)):
        raise SetupError(
            f"the site {site} needs an extra: pip install '.[{extra}]' in the checkout"
        )
