"""The bundled sites, by name. Each is imported only when it is started."""

from contextlib import AbstractContextManager
from importlib.util import find_spec

from envs.env import SetupError
from envs.sites.site import Site

SITE_NAMES = ("flights", "shop", "forum", "tracker")
"""Beside these, `miniwob/TASK` names a page of MiniWoB++."""

_EXTRA_AND_MODULE = {
    "miniwob": ("miniwob", "miniwob"),
    "shop": ("sites", "oscar"),
    "forum": ("sites", "machina"),
    "tracker": ("sites", "trac"),
}


def start_site(name: str, port: int = 0) -> AbstractContextManager[Site]:
    """Start a private copy of a bundled site on loopback; it stops when the block ends."""
    family, _, task = name.partition("/")
    if name not in SITE_NAMES and not (family == "miniwob" and task):
        raise SetupError(f"there is no site {name!r}; use {', '.join(SITE_NAMES)} or miniwob/TASK")
    if family in _EXTRA_AND_MODULE:
        extra, module = _EXTRA_AND_MODULE[family]
        if find_spec(module) is None:
            raise SetupError(f"the site {family} needs an extra: pip install 'webagent[{extra}]'")
    if family == "miniwob":
        from envs.sites.miniwob import start_miniwob

        return start_miniwob(task, port)
    if family == "flights":
        from envs.sites.flights import start_flights

        return start_flights(port)
    from envs.sites.hosting import start_application

    return start_application(name, port)
