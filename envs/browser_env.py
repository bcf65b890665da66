"""The environment: a site in a guarded browser, observed and acted on one step at a time."""

from collections.abc import Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from playwright.async_api import Error, Playwright

from envs.actions import Action, Dialog, Read
from envs.addresses import endpoint_of
from envs.boundary import Boundary
from envs.changes import describe_changes
from envs.env import NOT_LOADED, BrowserFailure, SetupError, SiteUnavailable
from envs.frame import ActionFailed, DocumentGone
from envs.guard import Rules, Turn
from envs.har import Recorder
from envs.launch import connect, first_line
from envs.observation import Observation, Tab, Write, after_sending
from envs.observer import Observer, Outcome, View
from envs.options import BrowserOptions
from envs.performer import Performer
from envs.redaction import Secrets
from envs.screenshot import annotate, blank
from envs.site_page import BrowserSitePage
from envs.sites.running import RunningSites
from envs.sites.site import Check, Site
from envs.window import DialogOpened, Window

CLICK_TRIES = 3
LONGEST_URL = 2000
LONGEST_DIALOG = 1000
UNAVAILABLE = (429, 502, 503, 504)
"""Statuses that speak of the site's state, and not of what was asked of it."""


class BrowserEnv:
    """Made by `open_page` and `open_site`."""

    _window: Window
    _observer: Observer
    _performer: Performer

    def __init__(
        self, playwright: Playwright, sites: RunningSites, site: Site, options: BrowserOptions
    ) -> None:
        self.site = site
        self.sent: list[Write] = []
        """The writes since the last reset, also those of a step that gave no observation."""
        self._playwright = playwright
        self._sites = sites
        self._options = options
        self._secrets = Secrets(options.secrets, options.http_credentials)
        self._recorder = Recorder(self._secrets.redact) if options.record_traffic else None
        self._rules = self._rules_for(site)
        self._offline: bool | None = None
        """Whether the running browser is confined to loopback; None while none is running."""
        self._view = View()
        self._shown: object = None
        self._last_action = Turn()
        self._parts_read = 0
        self._last_screenshot = b""

    async def reset(self, seed: int = 0) -> Observation:
        """Start a new episode at the start page; a bundled site also restores its data."""
        try:
            await self._ensure_browser()
        except Error as error:
            await self.aclose()
            raise BrowserFailure(first_line(error)) from None
        window = self._window
        window.guard.rules, window.guard.turn = self._rules, Turn(starting=True)
        budget, place_text = self._options.token_budget, self._options.place_text
        self._observer = Observer(window, budget, self.site.finished_selector, place_text)
        self._performer = Performer(window, self._observer, self._options, self._secrets)
        self._view, self._parts_read = View(self.site.url), 0
        self.sent = []

        async def start() -> View:
            if window.tabs:
                window.tab.park_pointer()
            await self.site.reset(self._page, seed)
            if self._options.hide_goal:
                await self.site.hide_goal(self._page)
            return await self._observer.look(waits=True)

        seen = await self._run(start())
        if self._is_signed_out(seen):
            raise SiteUnavailable(
                f"the site asks to sign in, so {self._options.storage_state} has expired; "
                "save it anew with `webagent login`"
            )
        return seen

    async def switch(self, site: str | Site, seed: int = 0) -> Observation:
        """Move to another site, keeping the browser, and start an episode there."""
        self.site = self._sites.get(site)
        self._rules = self._rules_for(self.site)
        return await self.reset(seed)

    async def observe(self) -> Observation:
        if self._window.dialog:
            return self._observation(self._view)
        return await self._run(self._observer.look(waits=False))

    async def step(self, action: Action) -> Observation:
        """Act and wait for the consequences. A failed action is the observation's `error`."""
        window = self._window
        if window.dialog and not isinstance(action, Dialog):
            error = "a dialog is open; answer it with dialog(True) or dialog(False)"
            return self._observation(self._view, [error])
        if window.failure:
            raise BrowserFailure(window.failure)
        window.guard.turn = self._turn_for(action)
        window.tab.chooser, window.tab.download_began = None, False
        part = self._parts_read if isinstance(action, Read) else None

        async def act(tries: int = CLICK_TRIES) -> View:
            try:
                await self._performer.perform(action)
            except ActionFailed as failure:
                window.guard.turn.refusals.insert(0, str(failure))
                if window.dialog:  # the page stands still, so it cannot be looked at
                    raise DialogOpened from None
            view = await self._observer.look(waits=True, part=part)
            return await act(tries - 1) if view.outcome.missed and tries > 1 else view

        return await self._run(act(), reading=part is not None)

    async def goal(self) -> str | None:
        """The goal, on a site that sets its own."""
        return None if self._options.hide_goal else await self.site.goal(self._page)

    async def check(self) -> Check | None:
        """The site's own account of the episode. It is for evaluation, never for a policy."""
        return None if self._options.hide_goal else await self.site.check(self._page)

    async def screenshot(self, marked: bool = True) -> bytes:
        """The viewport as a PNG, with each reference drawn on its element if `marked`."""

        async def capture() -> bytes:
            self._view = view = await self._observer.look(waits=False)
            frames = self._window.tab.main.descendants()
            secrets = [box for frame in frames for box in await frame.call("secretBoxes")]
            png = await self._window.tab.page.screenshot(scale="css", caret="initial")
            return annotate(png, view.elements if marked else (), secrets)

        if not self._window.dialog:  # nothing can be captured while one is open
            with suppress(DialogOpened, DocumentGone, ActionFailed), self._failing():
                self._last_screenshot = await self._window.watch(capture())
        return self._last_screenshot or blank(self._options.viewport)

    async def save_har(self, path: Path) -> None:
        """Write the requests since the last reset, without cookies, credentials or secrets."""
        if self._recorder is None:
            raise SetupError("no traffic was recorded; open the site with record_traffic=True")
        with self._failing():  # by its answer, the driver has told of every request
            await self._window.context.cookies()
        await self._recorder.save(path)

    async def aclose(self) -> None:
        if self._offline is not None:
            self._offline = None
            self._window.guard.stop()
            if self._options.attach:
                await self._window.close_tabs()
            with suppress(Error):
                await self._window.browser.close()

    @property
    def _page(self) -> BrowserSitePage:
        return BrowserSitePage(self._window, self.site, self._options, self._recorder)

    def _rules_for(self, site: Site) -> Rules:
        options = self._options
        return Rules(
            Boundary(site, options.allow_domains),
            None if site.sandboxed else options.approve_write,
            options.http_credentials or site.http_credentials,
            self._secrets.redact,
        )

    async def _ensure_browser(self) -> None:
        offline = self.site.sandboxed and not self._options.attach
        if self._offline == offline and not self._window.failure:
            return
        await self.aclose()
        browser, sessions = await connect(self._playwright, self._options, offline=offline)
        session = await sessions.of_browser()
        self._window = Window(browser, sessions, session, self._options, self._rules, self._secrets)
        self._offline = offline
        await self._window.guard.start(assets=not offline)
        await self._window.downloads.watch(session)

    def _is_signed_out(self, start: Observation) -> bool:
        """A saved sign-in led on to a form for a password, and no secret was given to fill it."""
        options = self._options
        if options.storage_state is None or options.secrets:
            return False
        moved = endpoint_of(start.url).rstrip("/") != endpoint_of(self.site.url).rstrip("/")
        return moved and [each.input_type for each in start.elements].count("password") == 1

    @contextmanager
    def _failing(self) -> Iterator[None]:
        """Report a fault of the browser with the writes that got out, lest they be repeated."""
        window = self._window
        try:
            yield
        except (Error, BrowserFailure) as fault:
            cause = first_line(fault) if isinstance(fault, Error) else str(fault)
            window.failure = cause = self._secrets.redact(cause)
            raise BrowserFailure(after_sending(cause, window.guard.turn.sent)) from None

    def _turn_for(self, action: Action) -> Turn:
        if isinstance(action, Dialog):  # what raised the dialog is what causes the write
            return Turn(self._last_action.control or action.verb, self._last_action.command)
        target = getattr(action, "target", None)
        return Turn(next((e.name for e in self._view.elements if e.ref == target), action.verb))

    async def _run(self, work: Coroutine[Any, Any, View], reading: bool = False) -> Observation:
        """Do work that ends in a view, and report it with all that happened on the way."""
        window, before = self._window, self._view
        turn = window.guard.turn
        try:
            with self._failing():
                view = await window.watch(work)
                if len(window.tabs) > 1:
                    await window.refresh_titles()
        except DialogOpened:
            view = replace(before, outcome=Outcome())
        finally:
            self.sent += turn.sent
            self._last_action = self._last_action if turn.control is None else turn
            window.guard.turn = Turn()
        if turn.approver_error:
            raise turn.approver_error
        self._parts_read = self._parts_read + 1 if reading and view.more else 0
        self._view = before if reading else view
        errors = turn.refusals + view.outcome.failures
        if window.tab.chooser:
            errors.append("it asks for a file: use upload")
        if window.tab.unreachable and turn.control is not None:
            errors.append(f"{window.tab.unreachable} {NOT_LOADED}; go back")
        if view.status in UNAVAILABLE and self._shown != (window.tab, window.tab.documents):
            errors.append(f"the page {NOT_LOADED}: the site answers with status {view.status}")
        changes = [] if reading or turn.starting else self._changes(before, view)
        self._shown = window.tab, window.tab.documents
        return self._observation(view, errors, changes, turn.writes)

    def _changes(self, before: View, view: View) -> list[str]:
        window = self._window
        notes, window.notes = window.notes, []
        if window.dialog:
            return [*notes, "A dialog opened"]
        if self._shown != (window.tab, window.tab.documents):
            return [*notes, f'Now on "{view.title}"' if view.title else "Now on another page"]
        if view.url != before.url:
            notes.append(f"The address is now {self._secrets.redact(view.url)[:200]}")
        notes += [f"Shown briefly: {line}" for line in view.outcome.fleeting]
        notes += [f"The browser objects: {problem}" for problem in view.outcome.problems[:1]]
        return notes + describe_changes(before.text, view.text)

    def _observation(
        self,
        view: View,
        errors: Sequence[str] = (),
        changes: Sequence[str] = (),
        writes: Sequence[Write] = (),
    ) -> Observation:
        window, redact = self._window, self._secrets.redact
        active = window.tab
        active.title = view.title
        url = redact(active.unreachable or view.url)[:LONGEST_URL]
        text, dialog = view.text, None
        if view.outcome.fleeting:
            text += f"\n(shown briefly: {' / '.join(view.outcome.fleeting)})"
        if view.outcome.problems:
            text += f"\n(the browser objects: {view.outcome.problems[0]})"
        if window.dialog:
            leaving = window.dialog.type == "beforeunload"
            message = "Leave this page?" if leaving else window.dialog.message
            dialog = redact(message).encode(errors="replace").decode()[:LONGEST_DIALOG]
            text = f'({window.dialog.type} dialog, waiting for an answer: "{dialog}")\n{text}'
        return Observation(
            url=url,
            title=view.title,
            text=text,
            elements=tuple(view.elements),
            headings=tuple(view.headings),
            alerts=(*view.outcome.problems, *view.alerts),
            tabs=tuple(
                Tab(tab.title, url if tab is active else redact(tab.url), tab is active)
                for tab in window.tabs
            ),
            dialog=dialog,
            error=redact(errors[0]) if errors else None,
            changes=redact("\n".join(changes)),
            writes=tuple(writes),
            finished=view.finished,
            passages=tuple(view.passages),
        )
