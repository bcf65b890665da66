"""Holds the browser's requests and lets through those that the boundary and the user allow.

It intercepts at the level of the browser, not the tab, so it sees every hop of a redirect and
the requests of popups, frames and workers from their first.
"""

import asyncio
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from playwright.async_api import Error

from envs.addresses import as_web_url, endpoint_of, is_command_in_disguise, looks_destructive
from envs.boundary import Boundary
from envs.devtools.sessions import Session
from envs.observation import Write
from envs.options import WriteApprover

Event = dict[str, Any]

READ_METHODS = ("GET", "HEAD", "OPTIONS")
NO_SOCKETS = {"name": "Content-Security-Policy", "value": "connect-src http: https: data: blob:"}
SCRIPTED_KINDS = ("Document", "XHR", "Fetch")
START_PAGE = "The start page"


@dataclass
class Turn:
    """What the guard saw during one action."""

    control: str | None = None
    """What is being acted on; None between actions."""
    command: str = ""
    """The name of the link or button that was activated, which may say what a GET does."""
    starting: bool = False
    approved: bool = False
    """A write was let through as a change, and not as a request that only reads."""
    writes: list[Write] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    approver_error: Exception | None = None

    @property
    def sent(self) -> list[Write]:
        return [write for write in self.writes if write.sent]


class Tabs(Protocol):
    @property
    def url(self) -> str: ...

    async def kind_of(self, frame_id: str) -> str:
        """One of "tab", "popup" (still blank), "frame" and "foreign" (another program's)."""

    async def discard_popup(self, frame_id: str) -> None: ...


@dataclass(frozen=True)
class Rules:
    boundary: Boundary
    approve: WriteApprover | None
    credentials: tuple[str, str] | None
    redact: Callable[[str], str]


class Guard:
    def __init__(self, session: Session, tabs: Tabs, rules: Rules) -> None:
        self.rules = rules
        self.turn = Turn()
        self._session = session
        self._tabs = tabs
        self._asking = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._challenged: deque[str] = deque(maxlen=100)

    async def start(self, *, assets: bool) -> None:
        """Begin intercepting. Assets can be left alone in a browser that is cut off anyway."""
        self._session.on("Fetch.requestPaused", lambda event: self._spawn(self._decide(event)))
        self._session.on("Fetch.authRequired", lambda event: self._spawn(self._sign_in(event)))
        kinds = [{"resourceType": kind} for kind in (*SCRIPTED_KINDS, "Ping")]
        patterns = [{"urlPattern": "*"}] if assets else kinds
        await self._session.send("Fetch.enable", {"patterns": patterns, "handleAuthRequests": True})

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    @property
    def holding(self) -> bool:
        return self._asking.locked()

    async def answered(self) -> bool:
        """Wait until no write is held, and say whether one was."""
        held = self.holding
        async with self._asking:
            return held

    async def permits(self, method: str, url: str) -> bool:
        """Record a write, and ask about it if there is anyone to ask."""
        turn, approve = self.turn, self.rules.approve
        if (cause := self._cause_of(url)) is None:
            return approve is None
        write = Write(method, self.rules.redact(endpoint_of(url)), cause)
        answer: object = approve is None
        if approve is not None:
            async with self._asking:
                if write in turn.writes or turn is not self.turn:
                    return False
                try:
                    answer = await approve(write)
                except Exception as error:
                    turn.approver_error = error
        sent = bool(answer) and turn is self.turn
        turn.approved |= sent and answer != "only reads"
        turn.writes.append(replace(write, sent=sent))
        if not sent:
            turn.refusals.append(f"{method} {write.endpoint} was not approved, so it was not sent")
        return sent

    def _cause_of(self, url: str) -> str | None:
        """A start page may read through POST, so what it sends to its own site is asked about."""
        if not self.turn.starting:
            return self.turn.control
        elsewhere = self.rules.boundary.navigation_refusal(as_web_url(url))
        return None if elsewhere or self.rules.approve is None else START_PAGE

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _decide(self, event: Event) -> None:
        request = {"requestId": event["requestId"]}
        with suppress(Error):  # the request, or the browser, has gone meanwhile
            if "responseStatusCode" in event or "responseErrorReason" in event:
                await self._forbid_sockets(event)
                return
            source = await self._tabs.kind_of(event.get("frameId", ""))
            if source == "foreign" or await self._allows(event, source):
                ours = source != "foreign" and self.rules.approve is not None
                may_be_worker = ours and event["resourceType"] == "Other"
                await self._session.send(
                    "Fetch.continueRequest", {**request, "interceptResponse": may_be_worker}
                )
                return
            # An aborted navigation leaves the page as it was, with no error page.
            await self._session.send("Fetch.failRequest", {**request, "errorReason": "Aborted"})
            if source == "popup":
                await self._tabs.discard_popup(event["frameId"])

    async def _forbid_sockets(self, event: Event) -> None:
        """A worker's WebSocket messages cannot be held, so its script is served with a ban."""
        request = {"requestId": event["requestId"]}
        headers = event.get("responseHeaders", [])
        kinds = (header["value"] for header in headers if header["name"].lower() == "content-type")
        if event.get("responseStatusCode") != 200 or "script" not in next(kinds, "script"):
            await self._session.send("Fetch.continueRequest", request)
            return
        body = await self._session.send("Fetch.getResponseBody", request)
        code = b64decode(body["body"]) if body["base64Encoded"] else body["body"].encode()
        response = {"responseCode": 200, "responseHeaders": [*headers, NO_SOCKETS]}
        await self._session.send(
            "Fetch.fulfillRequest", {**request, **response, "body": b64encode(code).decode()}
        )

    async def _allows(self, event: Event, source: str) -> bool:
        url, method = event["request"]["url"], event["request"]["method"]
        kind, boundary = event["resourceType"], self.rules.boundary
        navigates = kind == "Document" and source != "frame"
        refusal = boundary.navigation_refusal(url) if navigates else None
        if refusal := refusal or await boundary.request_refusal(url, self._tabs.url):
            if navigates:
                self.turn.refusals.append(refusal)
            return False
        if method in READ_METHODS and kind not in SCRIPTED_KINDS:
            guarded = self.rules.approve and boundary.is_start_site(url)
            return not (guarded and is_command_in_disguise(url))
        if method in READ_METHODS:
            # The user chose the start page, and approved the write that leads on to another.
            wanted = navigates if self.turn.starting else self.turn.approved
            harmless = wanted or not looks_destructive(url, self.turn.command)
            return harmless or await self.permits(method, url)
        is_report = kind in ("Ping", "CSPViolationReport")
        if is_report and (self.turn.starting or boundary.navigation_refusal(url)):
            return self.rules.approve is None  # statistics are not worth a question
        return await self.permits(method, url)

    async def _sign_in(self, event: Event) -> None:
        """Answer HTTP Basic, once for each request and only to the start site."""
        answer = {"response": "CancelAuth"}
        credentials, request = self.rules.credentials, event["requestId"]
        with suppress(Error):
            if await self._tabs.kind_of(event.get("frameId", "")) == "foreign":
                answer = {"response": "Default"}
            elif (
                credentials
                and request not in self._challenged
                and self.rules.boundary.is_start_site(event["request"]["url"])
            ):
                self._challenged.append(request)
                name, password = credentials
                answer = {"response": "ProvideCredentials", "username": name, "password": password}
            await self._session.send(
                "Fetch.continueWithAuth", {"requestId": request, "authChallengeResponse": answer}
            )
