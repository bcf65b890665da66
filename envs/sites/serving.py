"""Serve a WSGI application or a folder on loopback, from a thread of this process."""

import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.server import create_server
from werkzeug import Request, Response
from werkzeug.utils import send_from_directory

from envs.env import SetupError

HOST = "127.0.0.1"
ASSET_LIFETIME = 3600
"""Seconds for which a browser may keep a script, style or image."""


@contextmanager
def serve_app(app: WSGIApplication, port: int = 0) -> Iterator[str]:
    """Serve a WSGI application; port 0 picks a free one. Yields the address, ending in "/"."""
    listener = _listen(port)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # warns of every burst of assets
    channels: dict[int, Any] = {}
    server: Any = create_server(app, map=channels, sockets=[listener], connection_limit=1000)
    stopping = threading.Event()

    def run() -> None:  # waitress's own loop cannot be stopped from outside
        while not stopping.is_set():
            wasyncore.loop(timeout=1, use_poll=True, map=channels, count=1)

    thread = threading.Thread(target=run, name="site server", daemon=True)
    thread.start()
    try:
        yield f"http://{HOST}:{listener.getsockname()[1]}/"
    finally:
        stopping.set()
        server.pull_trigger()
        thread.join()
        for connection in list(server.active_channels.values()):
            connection.handle_close()
        server.task_dispatcher.shutdown(timeout=0.5)
        server.close()


def serve_folder(folder: Path, port: int = 0) -> AbstractContextManager[str]:
    """Serve a folder's files, and index.html for a folder. Yields the address, ending in "/"."""
    root = folder.resolve()

    @Request.application
    def send_file(request: Request) -> Response:
        path = request.path + "index.html" if request.path.endswith("/") else request.path
        lifetime = None if path.endswith(".html") else ASSET_LIFETIME
        return send_from_directory(root, path.lstrip("/"), request.environ, max_age=lifetime)

    return serve_app(send_file, port)


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise SetupError(f"there is no port {port}; choose one from 1 to 65535")
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise SetupError(f"cannot listen on port {port} ({reason}); choose another") from None
