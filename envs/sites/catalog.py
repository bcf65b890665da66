"""The bundled sites, by name. Each is imported only when it is started."""

from contextlib import AbstractContextManager

from envs.env import SetupError
from envs.extras import require_extra
from envs.sites.site import Site

SITE_NAMES = ("flights", "shop", "forum", "tracker")
"""Beside these, `miniwob/TASK` names a page of MiniWoB++."""


def start_site(name: str, port: int = 0) -> AbstractContextManager[Site]:
    """Start a private copy of a bundled site on loopback; it stops when the block ends."""
    family, _, task = name.partition("/")
    if family == "miniwob" and task:
        require_extra("miniwob", f"the site {family}")
        from envs.sites.miniwob import start_miniwob

        return start_miniwob(task, port)
    if name == "flights":
        from envs.sites.flights import start_flights

        return start_flights(port)
    if name in SITE_NAMES:
        require_extra("sites", f"the site {name}")
        from envs.sites.hosting import start_application

        return start_application(name, port)
    raise SetupError(f"there is no site {name!r}; use {', '.join(SITE_NAMES)} or miniwob/TASK")
