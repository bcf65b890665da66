"""The process that serves one copy of an application. `hosting` starts it and talks to it.

It answers each line of standard input with one line, and ends when that input closes. So it cannot
outlive its parent, however the parent dies.
"""

import os
import shutil
import sqlite3
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterable
from contextlib import closing
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import NoReturn, Protocol, cast
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response

from envs.env import SetupError
from envs.sites.hosting import DATABASE
from envs.sites.serving import serve_app

Commands = SimpleQueue[str]


class Application(Protocol):
    """What a site's `application` module offers."""

    def build(self, folder: Path) -> None:
        """Create the seeded site in an empty folder, with its database in DATABASE."""

    def load(self, folder: Path) -> WSGIApplication: ...


def serve(app: WSGIApplication, seed: Path, folder: Path, port: int, commands: Commands) -> None:
    turn = threading.Lock()

    def with_error_pages(
        environ: WSGIEnvironment, start_response: StartResponse
    ) -> Iterable[bytes]:
        # Trac passes the exception along with its error page; `from_app` would raise it instead.
        return app(environ, lambda status, headers, exc_info=None: start_response(status, headers))

    @Request.application
    def one_at_a_time(request: Request) -> Response:
        # So that neither a reset nor a check can meet half a request.
        with turn:
            response = Response.from_app(with_error_pages, request.environ)
            response.make_sequence()
        return response

    with serve_app(one_at_a_time, port) as address:
        while command := commands.get():
            with turn:
                if command == "restore":
                    restore(seed, folder)
            answer({"address": address, "folder": folder}.get(command, "done"))


def restore(seed: Path, folder: Path) -> None:
    """Put back the database, and every file that differs: the search index, uploads, settings."""
    with (
        closing(sqlite3.connect(seed / DATABASE)) as source,
        closing(sqlite3.connect(folder / DATABASE)) as target,
    ):
        target.execute("PRAGMA synchronous = OFF")
        source.backup(target)  # unlike a file copy, this is seen by open connections
    wanted, present = _files(seed), _files(folder)
    for name, _ in present - wanted:
        (folder / name).unlink()
    for name, _ in wanted - present:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(seed / name, folder / name)


def _files(root: Path) -> set[tuple[Path, int]]:
    files = (path for path in root.rglob("*") if path.is_file() and path.name != DATABASE)
    return {(path.relative_to(root), path.stat().st_mtime_ns) for path in files}


def answer(line: object) -> None:
    os.write(1, f"{line}\n".encode())


def main(name: str, seed: str, port: str) -> NoReturn:
    """Serve a copy of the seed or, given none, build one."""
    sys.stdout = sys.stderr  # what an application prints is not an answer
    folder = Path(tempfile.mkdtemp(prefix=f"webagent-{name}-"))
    commands: Commands = SimpleQueue()

    def leave() -> NoReturn:
        sys.stderr.flush()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)

    def listen() -> None:
        while (command := sys.stdin.readline().strip()) not in ("", "stop"):
            commands.put(command)
        leave()

    threading.Thread(target=listen, daemon=True).start()
    try:
        application = cast(Application, import_module(f"envs.sites.{name}.application"))
        if seed:
            shutil.copytree(seed, folder, dirs_exist_ok=True)
            serve(application.load(folder), Path(seed), folder, int(port), commands)
        else:
            application.build(folder)
            while commands.get():
                answer(folder)
    except SetupError as error:
        print(error)
    except Exception:
        traceback.print_exc()
    leave()


if __name__ == "__main__":
    main(*sys.argv[1:])
