"""The tracker's settings."""

from collections.abc import Iterable
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from trac.env import Environment
from trac.web.main import dispatch_request

from envs.sites.hosting import DATABASE
from envs.sites.tracker.seed import USER, seed

OPTIONS = [
    ("components", "trac.versioncontrol.*", "disabled"),
    ("header_logo", "src", ""),
    ("logging", "log_type", "none"),
    ("metanav", "help", "disabled"),
    ("metanav", "logout", "disabled"),
    ("project", "name", "Harbor Web Team"),
    ("project", "descr", "Tickets and notes for the shop and the forum"),
    ("trac", "database", f"sqlite:{DATABASE}?synchronous=OFF"),
    ("trac", "default_timezone", "UTC"),
    ("trac", "default_dateinfo_format", "absolute"),
]


def build(folder: Path) -> None:
    environment = Environment(str(folder), create=True, options=OPTIONS)
    seed(environment)
    environment.shutdown()


def load(folder: Path) -> WSGIApplication:
    def signed_in(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # Trac leaves signing in to the web server in front of it.
        environ.update({"trac.env_path": str(folder), "REMOTE_USER": USER})
        body: Iterable[bytes] = dispatch_request(environ, start_response)
        return body

    return signed_in
