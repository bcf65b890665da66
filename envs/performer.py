"""Carries out actions. Each either has its effect or raises ActionFailed with the reason."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Error, Page

from envs import actions
from envs.actions import Action, Point, Target
from envs.env import NOT_LOADED
from envs.frame import ActionFailed, DocumentGone, Frame, Obstructed
from envs.observer import Observer
from envs.options import BrowserOptions
from envs.redaction import Secrets
from envs.tab import until
from envs.window import MOST_TABS, Window

DRAG_STEPS = 4
MOST_SLIDER_STEPS = 1000
MOST_KEYSTROKES = 200
"""Of a longer text, the beginning is pasted."""
KEY_ALIASES = {
    "ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter", "del": "Delete",
    "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
    **{key.lower(): key for key in (
        "Control", "Shift", "Alt", "Meta", "Enter", "Tab", "Escape", "Space", "Backspace", "Delete",
        "Home", "End", "PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight",
    )},
}  # fmt: skip
_OTHER_SCHEME = re.compile(r"(?!https?:|javascript:|blob:|data:|about:)[a-z][a-z\d+.-]*:", re.I)


class Performer:
    """Has a method for each action, named by the action's verb."""

    def __init__(
        self, window: Window, observer: Observer, options: BrowserOptions, secrets: Secrets
    ) -> None:
        self._window = window
        self._observer = observer
        self._options = options
        self._secrets = secrets
        self._typed_in: Frame | None = None

    async def perform(self, action: Action) -> None:
        """Actions that do nothing to the page, such as read and stop, have no method."""
        if method := getattr(self, action.verb, None):
            tab = self._window.tab
            try:
                await method(action)
            except DocumentGone:
                raise ActionFailed("the page changed before the action could be done") from None
            except Error as error:
                closing = "closed" in error.message  # a popup may close itself mid-click
                if not (closing and await until(tab.page.is_closed, self._window.progress, 1)):
                    raise ActionFailed(error.message.partition("\n")[0]) from None

    async def click(self, action: actions.Click) -> None:
        point, found = await self._aim(action.target, pressing=True)
        if found.get("twice"):
            await self._page.mouse.dblclick(*point)
        else:
            await self._window.tab.click(point)

    async def right_click(self, action: actions.RightClick) -> None:
        point, _ = await self._aim(action.target, pressing=True)
        await self._page.mouse.click(*point, button="right")

    async def hover(self, action: actions.Hover) -> None:
        await self._page.mouse.move(*await self._point(action.target))

    async def drag(self, action: actions.Drag) -> None:
        mouse = self._page.mouse
        await self._point(action.to)
        x, y = await self._point(action.target)
        await mouse.move(x, y)
        await mouse.down()
        try:
            end_x, end_y = await self._destination(action.to, (x, y))
            await mouse.move(end_x, end_y, steps=DRAG_STEPS)
            await mouse.move(end_x, end_y)  # a drop zone needs a dragover after its dragenter
        finally:
            await mouse.up()

    async def type(self, action: actions.Type) -> None:
        self._typed_in = frame = self._observer.frame_of(action.target)
        origin = await frame.call("securityOrigin") if self._secrets.named_in(action.text) else ""
        text = self._with_secrets(action.text, origin).replace("\r\n", "\n")
        field = await frame.call("prepareTyping", action.target, text, False)
        if "clickFirst" in field:
            await frame.tab.click(await self._on_screen(frame, field["clickFirst"]))
            field = await frame.call("prepareTyping", action.target, text, True)
        if "bySteps" in field:
            await self._step_slider(action.target, text)
        if field.keys() & {"done", "bySteps"}:
            return
        if field["password"] and not self._window.guard.rules.boundary.sandboxed:
            self._secrets.hide_password(text)
        if not field["multiline"]:
            text = text.replace("\n", " ")  # Enter would submit the form
        # One real key is enough to wake suggestions; fields that read keys get them all.
        # A secret goes in whole if it can: what a page made of its beginning would not be masked.
        is_secret = self._secrets.redact(text) != text
        typed = MOST_KEYSTROKES if field["byKey"] else int(not is_secret)
        split = max(len(text) - typed, text.rfind("\n") + 1)
        keyboard = self._page.keyboard
        if field["keepsOwnSelection"]:
            await keyboard.press("ControlOrMeta+a")
        if field["filled"] and (field["keepsOwnSelection"] or field["byKey"] or not text):
            await keyboard.press("Backspace")
        if (is_secret or field["password"]) and self._page.frames[1:]:
            await frame.call("enterByScript", text, field["byKey"])
            return
        if split:
            await frame.tab.session.send("Input.insertText", {"text": text[:split]})
        await keyboard.type(text[split:])

    async def select(self, action: actions.Select) -> None:
        frame = self._observer.frame_of(action.target)
        if await frame.call("selectOption", action.target, action.option):
            return
        if (option := await self._shown_option(action.option)) is None:
            await self.click(actions.Click(action.target))
            option = await self._shown_option(action.option)
        if option is None:
            raise ActionFailed(f'[{action.target}] shows no option "{action.option}"')
        await self.click(actions.Click(option))

    async def press(self, action: actions.Press) -> None:
        keyboard = self._page.keyboard
        keys = [KEY_ALIASES.get(key.lower(), key) for key in re.split(r"(?<=.)\+", action.key)]
        frame = self._key_frame if action.target is None else self._observer.frame_of(action.target)
        self._typed_in = None
        self._name_control(await frame.call("focus", action.target), activates="Enter" in keys)
        try:
            await keyboard.press("+".join(keys))
        except Error as error:
            if "Unknown key" not in error.message:
                raise
            for modifier in {"Control", "Shift", "Alt", "Meta"}.intersection(keys):
                await keyboard.up(modifier)
            raise ActionFailed(f'there is no key "{action.key}"; to enter text, use type') from None

    async def scroll(self, action: actions.Scroll) -> None:
        named = action.target is not None
        frames = [self._observer.frame_of(action.target or 0)] if named else self._frames
        for frame in frames:
            outcome = await frame.call("scroll", action.target, action.direction)
            if "wheelAt" in outcome:
                await self._page.mouse.move(*await self._on_screen(frame, outcome["wheelAt"]))
                return await self._page.mouse.wheel(*outcome["by"])
            if outcome["moved"]:
                return None
        raise ActionFailed(f"it cannot be scrolled {action.direction} any further")

    async def find(self, action: actions.Find) -> None:
        if not action.text.strip():
            raise ActionFailed("find needs some text to look for")
        for search in ("find", "findByScrolling"):
            for frame in self._frames:
                if await frame.call(search, action.text):
                    return
        if not await self._main.call("findOnceLoaded", action.text):
            raise ActionFailed(f'"{action.text[:80]}" is not on this page')

    async def upload(self, action: actions.Upload) -> None:
        path = self._file_to_upload(action.file)
        tab = self._window.tab
        point, found = await self._aim(action.target, pressing=True)
        await tab.click(point)
        if await tab.choose_file(path):
            return
        if not found["takesDrops"]:
            raise ActionFailed(f"[{action.target}] did not ask for a file when clicked")
        await tab.drop_file(path, point)

    async def dialog(self, action: actions.Dialog) -> None:
        window = self._window
        if (dialog := window.dialog) is None:
            raise ActionFailed("no dialog is open")
        tab = next((tab for tab in window.tabs if tab.page is dialog.page), None)
        asker = await tab.dialog_url() if tab and self._secrets.named_in(action.text) else ""
        text = self._with_secrets(action.text, asker) or dialog.default_value
        window.dialog = None
        await (dialog.accept(text) if action.accept else dialog.dismiss())

    async def goto(self, action: actions.Goto) -> None:
        await self._load(self._permitted(action.url))

    async def back(self, _: actions.Back) -> None:
        tab = self._window.tab
        history = await tab.session.send("Page.getNavigationHistory")
        earlier = history["entries"][: history["currentIndex"]]
        if not earlier or earlier[-1]["url"] == "about:blank":
            raise ActionFailed("there is no earlier page in this tab")
        await self._main.call("beginAction")
        tab.expect_navigation()
        await tab.session.send("Page.navigateToHistoryEntry", {"entryId": earlier[-1]["id"]})

    async def new_tab(self, action: actions.NewTab) -> None:
        url = self._permitted(action.url)
        if len(self._window.tabs) >= MOST_TABS:
            raise ActionFailed(f"at most {MOST_TABS} tabs can be open; close one")
        tab = await self._window.open_tab()
        try:
            await self._load(url)
        except ActionFailed:
            await tab.page.close()
            raise

    async def switch_tab(self, action: actions.SwitchTab) -> None:
        tabs = self._window.tabs
        if not 0 <= action.index < len(tabs):
            raise ActionFailed(f"there is no tab {action.index}; the last is {len(tabs) - 1}")
        await self._window.activate(tabs[action.index])

    async def close_tab(self, _: actions.CloseTab) -> None:
        if len(self._window.tabs) == 1:
            raise ActionFailed("the only tab cannot be closed")
        await self._page.close()

    async def wait(self, _: actions.Wait) -> None:
        with suppress(DocumentGone):
            await self._main.call("awaitChange")

    @property
    def _main(self) -> Frame:
        return self._window.tab.main

    @property
    def _key_frame(self) -> Frame:
        """Keys go back to a field that was left after typing, unless the pointer has been used."""
        return self._typed_in if self._typed_in in self._frames else self._main

    @property
    def _frames(self) -> list[Frame]:
        return list(self._main.descendants())

    @property
    def _page(self) -> Page:
        return self._window.tab.page

    async def _point(self, target: Target) -> Point:
        return (await self._aim(target, pressing=False))[0]

    async def _aim(self, target: Target, *, pressing: bool) -> tuple[Point, dict[str, Any]]:
        """Where on the screen the target can be hit, and what the reader says about it."""
        self._typed_in = None if pressing else self._typed_in
        if isinstance(target, int):
            frame = self._observer.frame_of(target)
            try:
                found = await frame.call("target", target, pressing)
            except Obstructed:  # perhaps by something that the resting pointer brought up
                await self._page.mouse.move(-1, -1)
                await frame.call("awaitUncovered", target)
                found = await frame.call("target", target, pressing)
        else:
            frame = self._main
            found = await frame.call("inspectPoint", *target)
        if pressing and _OTHER_SCHEME.match(found["href"]):
            self._permitted(found["href"])
        self._name_control(found, activates=pressing)
        return await self._on_screen(frame, found["point"]), found

    async def _step_slider(self, ref: int, text: str) -> None:
        """A scripted slider has no value to set, but it follows the arrow keys."""
        try:
            wanted = float(text)
        except ValueError:
            raise ActionFailed(f"[{ref}] is a slider and takes a number") from None
        frame = self._observer.frame_of(ref)
        await frame.call("focus", ref)
        value = await frame.call("sliderValue", ref)
        visited: set[float] = set()
        while value not in {None, wanted, *visited} and len(visited) < MOST_SLIDER_STEPS:
            visited.add(value)
            await self._page.keyboard.press("ArrowUp" if value < wanted else "ArrowDown")
            value = await frame.call("sliderValue", ref)
        if value != wanted:
            raise ActionFailed(f"[{ref}] could not be moved to {text} and stands at {value}")

    def _name_control(self, found: dict[str, Any], *, activates: bool) -> None:
        turn = self._window.guard.turn
        turn.control = found["name"] or turn.control
        turn.command = found["name"] if activates and found["commands"] else ""

    async def _destination(self, target: Target, start: Point) -> Point:
        """Where to let go. Sortable lists swap only once the middle of an item is passed."""
        x, y = await self._point(target)
        if not isinstance(target, int):
            return x, y
        return x + 2 * ((x > start[0]) - (x < start[0])), y + 2 * ((y > start[1]) - (y < start[1]))

    async def _on_screen(self, frame: Frame, point: Point) -> Point:
        frame.tab.pointer_used = True
        while frame.parent:
            point = await frame.parent.call("throughFrame", frame.key, *point)
            frame = frame.parent
        return point[0], point[1]

    async def _shown_option(self, label: str) -> int | None:
        view = await self._observer.look(waits=True)
        choices = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "radio", "clickable")
        wanted = label.strip().casefold()
        matches = [e for e in view.elements if e.role in choices and e.name.casefold() == wanted]
        best = min(matches, key=lambda element: choices.index(element.role), default=None)
        return best.ref if best else None

    def _with_secrets(self, text: str, url: str) -> str:
        """The text as it is to be entered in the document at this address."""
        for name in self._secrets.named_in(text):
            if not self._secrets.is_for(name, url, self._window.guard.rules.boundary.is_start_site):
                raise ActionFailed(
                    f"the secret {name} was not given for the site that asks for it here; "
                    f"the user can do so with --secret {name}@HOST"
                )
        return self._secrets.fill_in(text)

    def _permitted(self, url: str) -> str:
        with suppress(ValueError):
            url = urljoin(self._window.tab.unreachable or self._window.url, url.strip())
        if refusal := self._window.guard.rules.boundary.navigation_refusal(url):
            raise ActionFailed(refusal)
        return url

    async def _load(self, url: str) -> None:
        guard = self._window.guard
        if error := await self._window.tab.navigate(url, lambda: guard.holding):
            raise ActionFailed(next(iter(guard.turn.refusals), f"{url} {NOT_LOADED} ({error})"))

    def _file_to_upload(self, name: str) -> Path:
        if self._options.upload_dir is None:
            raise ActionFailed("no upload folder is set, so no file can be given")
        folder = Path(self._options.upload_dir).resolve()
        with suppress(OSError, ValueError):
            path = (folder / name).resolve()
            hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
            if path.is_file() and not hidden:
                return path
        names = sorted(file.name for file in folder.glob("[!.]*") if file.is_file())[:20]
        raise ActionFailed(f'the upload folder has no "{name}"; it has: {", ".join(names)}')
