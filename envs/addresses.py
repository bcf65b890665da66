"""Which site an address belongs to, and whether it is private or looks destructive."""

import re
from functools import cache, lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote, urlsplit

from envs.env import SetupError

if TYPE_CHECKING:
    from tldextract import TLDExtract

Address = IPv4Address | IPv6Address

DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
_DESTRUCTIVE = (
    r"delete|remove|destroy|erase|purge|confirm|unsubscribe|deactivate|revoke"
    r"|(?:log|sign)[ _-]?(?:out|off)|cancel(?=[ _-]\w)"
)
_DESTRUCTIVE_NAME = re.compile(rf"\W*(?:yes\W+)?(?:{_DESTRUCTIVE})\b", re.IGNORECASE)
_DESTRUCTIVE_PART = re.compile(
    rf"(?:[a-z]+[_-])?(?:{_DESTRUCTIVE}|cancel)(?:[_-][a-z\d]+)?(?:\.\w+)?", re.IGNORECASE
)
_COMMAND_AND_OBJECT = re.compile(
    r"/(?:add|move|vote|like|follow|approve|toggle)(?:[_-]to)?/[^/]*\d[^/]*/?$", re.IGNORECASE
)
_PROGRAM_SUFFIXES = ("", "action", "asp", "aspx", "cgi", "do", "htm", "html", "json", "jsp", "php")


def is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        named = parts.hostname and not re.search(r"[\s\\]", parts.netloc)
        return bool(parts.scheme in ("http", "https") and named and parts.port != 0)
    except ValueError:
        return False


def require_web_url(url: str) -> None:
    if not is_web_url(url):
        raise SetupError(f"{url[:200]!r} is not a web address; write it as https://example.com/")


def require_domain(entry: str) -> None:
    if not is_web_url(entry if "://" in entry else f"http://{entry}"):
        raise SetupError(f"{entry!r} is not a domain; write it as example.com")


def has_password(url: str) -> bool:
    return bool(re.match(r"[^/]*//[^/?#]*:[^/?#]*@", url))


def require_start_url(url: str) -> None:
    """A start address is stored and shown, so it may hold no password."""
    if has_password(url):
        raise SetupError("take the password out of the address; give it with --http-auth")
    require_web_url(url)


@lru_cache(maxsize=4096)
def site_key(url: str) -> str:
    """The registrable domain; for a numeric address or a bare name, the host and port."""
    require_web_url(url)
    parts = urlsplit(url)
    host = host_of(url)
    if literal_address(host) is not None or "." not in host:
        shown = f"[{host}]" if ":" in host else host
        return f"{shown}:{parts.port or DEFAULT_PORTS[parts.scheme]}"
    return _suffix_list()(host).top_domain_under_public_suffix or host


def site_of_endpoint(url: str) -> str:
    """The same, also for a WebSocket's address."""
    return site_key(as_web_url(url))


def as_web_url(url: str) -> str:
    """A WebSocket's address as that of the request that opens it. Any other stays as it is."""
    return re.sub("^ws", "http", url)


def host_of(url: str) -> str:
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return host


def endpoint_of(url: str) -> str:
    """The address without its credentials, query and fragment."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def is_allowed_by(entry: str, url: str) -> bool:
    """Whether an entry such as `example.com` or `10.0.0.5:8080` covers the address."""
    allowed = entry if "://" in entry else f"http://{entry.removeprefix('*.')}"
    host, wanted = host_of(url), host_of(allowed)
    parts = urlsplit(url)
    ports = (None, parts.port or DEFAULT_PORTS[parts.scheme])
    return (host == wanted or host.endswith(f".{wanted}")) and urlsplit(allowed).port in ports


def literal_address(host: str) -> Address | None:
    """The address that a host stands for without any look-up."""
    if host == "localhost" or host.endswith(".localhost"):
        return IPv4Address("127.0.0.1")
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_private(address: Address) -> bool:
    return not address.is_global or address.is_multicast


def looks_destructive(url: str, control: str = "") -> bool:
    """Whether merely following this link may delete, confirm, sign out or add a thing."""
    parts = urlsplit(url)
    query = parse_qsl(parts.query, keep_blank_values=True)
    commands = [value for key, value in query if key in ("action", "do", "op", "cmd", "mode")]
    pieces = [*unquote(parts.path).split("/"), *(key for key, _ in query), *commands]
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])", "-", piece[:100]) for piece in pieces)
    named = _DESTRUCTIVE_NAME.match(control) or _COMMAND_AND_OBJECT.search(parts.path[-200:])
    return bool(named) or any(map(_DESTRUCTIVE_PART.fullmatch, spaced))


def is_command_in_disguise(asset_url: str) -> bool:
    """Whether an asset's address is one like `/logout`, rather than a file like `delete.png`."""
    suffix = PurePosixPath(urlsplit(asset_url).path).suffix[1:].lower()
    return suffix in _PROGRAM_SUFFIXES and looks_destructive(asset_url)


@cache
def _suffix_list() -> TLDExtract:
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
