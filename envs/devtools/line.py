"""A direct line to a browser that Playwright starts.

A message through Playwright passes its Python client and its Node driver, which is a quarter of a
step's time. Chromium has only one private pipe, and a debugging port would be open to every user of
the machine. So this process holds the pipe: it keeps its own messages and relays the driver's.
"""

import asyncio
import json
import os
import re
import socket
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.async_api import Error, Page

from envs.devtools.sessions import CLOSED

END = b"\0"
LONGEST_MESSAGE = 2**30
FIRST_ID = 10**9
"""The driver counts its commands from 1, so the replies with ten digits are ours."""
_OUR_REPLY = re.compile(rb'\{"id":\d{10},')
_SESSION_ID = slice(-35, -3)
"""An event ends with its session: `"sessionId":"<32 digits>"}`."""


class LineSession:
    def __init__(self, line: Line, id: str) -> None:
        self.id = id
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._line = line
        self._listeners: dict[str, list[Callable[..., Any]]] = defaultdict(list)
        self._closed = False

    async def send(self, method: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
        if self._closed:
            raise Error(CLOSED)
        number = self._line.post(self.id, method, params or {})
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            reply = await self._waiting[number]
        finally:
            del self._waiting[number]
        if "error" in reply:
            raise Error(reply["error"]["message"])
        result: dict[str, Any] = reply["result"]
        return result

    def on(self, event: str, f: Callable[..., Any]) -> None:
        self._listeners[event].append(f)

    async def detach(self) -> None:
        await self._line.browser.send("Target.detachFromTarget", {"sessionId": self.id})

    def receive(self, message: dict[str, Any]) -> None:
        if "id" not in message:
            for listener in self._listeners.get(message["method"], ()):
                asyncio.get_running_loop().call_soon(listener, message["params"])
        elif (reply := self._waiting.get(message["id"])) and not reply.done():
            reply.set_result(message)

    def close(self) -> None:
        self._closed = True
        self.receive({"method": "close", "params": {}})
        for number in self._waiting:
            self.receive({"id": number, "error": {"message": CLOSED}})


class Line:
    browser: LineSession
    _to_browser: asyncio.StreamWriter

    def __init__(self) -> None:
        self._sessions: dict[bytes, LineSession] = {}
        self._root = self._open("")
        self._numbers = count(FIRST_ID)

    @contextmanager
    def intercepting(self, browser: str) -> Iterator[dict[str, Any]]:
        """Gives the arguments with which Playwright's `launch` starts the browser on this line."""
        with TemporaryDirectory() as private, socket.socket(socket.AF_UNIX) as door:
            address = str(Path(private, "line"))
            door.bind(address)
            door.listen()
            door.setblocking(False)
            self._relay = asyncio.create_task(self._serve(door))
            told = {"LINE_PYTHON": sys.executable, "LINE_SOCKET": address, "LINE_BROWSER": browser}
            try:
                yield {
                    "executable_path": Path(__file__).with_name("handover.sh"),
                    "env": os.environ | told,
                }
            except BaseException:
                self._relay.cancel()
                raise

    async def of_browser(self) -> LineSession:
        reply = await self._root.send("Target.attachToBrowserTarget")
        self.browser = self._open(reply["sessionId"])
        self.browser.on("Target.detachedFromTarget", self._on_detached)
        return self.browser

    async def of_target(self, page: Page, target_id: str) -> LineSession:
        wanted = {"targetId": target_id, "flatten": True}
        return self._open((await self.browser.send("Target.attachToTarget", wanted))["sessionId"])

    def post(self, session: str, method: str, params: dict[str, Any]) -> int:
        """Send a command, and give the number that its reply will have."""
        number = next(self._numbers)
        command = {"id": number, "method": method, "params": params}
        if session:
            command["sessionId"] = session
        self._to_browser.write(json.dumps(command).encode() + END)
        return number

    def _open(self, id: str) -> LineSession:
        self._sessions[id.encode()] = session = LineSession(self, id)
        return session

    def _on_detached(self, event: dict[str, Any]) -> None:
        if session := self._sessions.pop(event["sessionId"].encode(), None):
            session.close()

    async def _serve(self, door: socket.socket) -> None:
        browser, _ = await asyncio.get_running_loop().sock_accept(door)
        browser.setblocking(True)
        _, ends, *_ = await asyncio.to_thread(socket.recv_fds, browser, 1, 2)
        pipes = browser, *(socket.socket(fileno=end) for end in ends)
        (from_browser, self._to_browser), (from_driver, unused), (_, to_driver) = [
            await asyncio.open_unix_connection(sock=pipe, limit=LONGEST_MESSAGE) for pipe in pipes
        ]
        commands = asyncio.create_task(_read(from_driver, self._to_browser.write))
        commands.add_done_callback(lambda _: self._to_browser.close())
        with closing(to_driver), closing(unused):
            try:
                await _read(from_browser, lambda message: self._route(message, to_driver))
            finally:
                commands.cancel()
                for session in self._sessions.values():
                    session.close()

    def _route(self, raw: bytes, to_driver: asyncio.StreamWriter) -> None:
        if session := self._sessions.get(raw[_SESSION_ID]):
            session.receive(json.loads(raw[:-1].decode(errors="replace")))
        elif _OUR_REPLY.match(raw):  # to the root, or to a session that the browser has forgotten
            reply = json.loads(raw[:-1])
            for session in self._sessions.values():
                session.receive(reply)
        elif not to_driver.is_closing():
            to_driver.write(raw)


async def _read(pipe: asyncio.StreamReader, take: Callable[[bytes], None]) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            take(await pipe.readuntil(END))
