"""What has been learnt: search it, see how it came about, correct it and replay it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from webagent.widgets import records
from webagent.widgets.backend import Backend
from webagent.widgets.dialogs import TextDialog
from webagent.widgets.screens.catalogue import Catalogue
from webagent.widgets.screens.episodes import EpisodeScreen

if TYPE_CHECKING:
    from webagent.memory.store import Store
    from webagent.memory.tables import DemonstrationRow


class DemonstrationsScreen(Catalogue["DemonstrationRow"]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open"),
        Binding("e", "edit", "Edit"),
        Binding("a", "approve", "Approve"),
        Binding("d,delete", "delete", "Delete"),
        Binding("u", "undo", "Undo"),
        Binding("r", "replay", "Replay"),
    ]
    FOR_A_ROW = ("open", "edit", "approve", "delete", "replay")

    @dataclass
    class Replay(Message):
        number: int

    def __init__(self, backend: Backend) -> None:
        empty = "None yet. F5 learns a site."
        super().__init__(backend, "demonstrations", records.demonstration_row, empty)
        self._deleted: list[int] = []

    def read(
        self, store: Store, site: str | None, search: str, offset: int, limit: int
    ) -> tuple[Sequence[DemonstrationRow], int]:
        rows = store.demonstrations(site, search, limit=limit, offset=offset)
        return rows, store.demonstration_count(site, search)

    def details(self, row: DemonstrationRow, width: int) -> Content:
        return records.demonstration_details(row, width)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._deleted) if action == "undo" else super().check_action(action, parameters)

    def action_open(self) -> None:
        async def show(row: DemonstrationRow) -> None:
            kept = await self.backend.store(lambda store: store.demonstration(row.id))
            title = f"Demonstration {row.id} on {row.site}"
            self.app.push_screen(EpisodeScreen(self.backend, "demonstrations", title, kept.episode))

        self._with_chosen(show)

    def action_edit(self) -> None:
        async def edit(row: DemonstrationRow) -> None:
            hint = "The instruction that its steps carry out:"
            dialog = TextDialog(f"Demonstration {row.id}", hint, row.instruction)
            if (words := await self.app.push_screen_wait(dialog)) and words != row.instruction:
                cleaned = (await self.backend.settings()).cleaned(words)
                await self._change(lambda store: store.edit_instruction(row.id, cleaned))

        self._with_chosen(edit)

    def action_approve(self) -> None:
        self._with_chosen(lambda row: self._change(lambda s: s.approve(row.id, not row.approved)))

    def action_delete(self) -> None:
        async def delete(row: DemonstrationRow) -> None:
            await self._change(lambda store: store.delete(row.id))
            if row.id not in self._deleted:
                self._deleted.append(row.id)
                self._say(f"Deleted demonstration {row.id}. Press u to undo.")

        self._with_chosen(delete)

    def action_undo(self) -> None:
        async def restore() -> None:
            await self._change(lambda store: store.restore(number))
            self._say(f"Restored demonstration {number}.")

        number = self._deleted.pop()
        self.attempt(restore)

    def action_replay(self) -> None:
        async def replay(row: DemonstrationRow) -> None:
            kept = await self.backend.store(lambda store: store.demonstration(row.id))
            if not self.backend.idle:
                self._say("Stop what is under way first.")
                return
            await self.backend.choose_site(row.site, kept.episode.start.url)
            self.post_message(self.Replay(row.id))

        self._with_chosen(replay)

    def _with_chosen(self, work: Callable[[DemonstrationRow], Awaitable[None]]) -> None:
        if (row := self.rows.chosen) is not None:
            self.attempt(lambda: work(row))

    async def _change(self, change: Callable[[Store], None]) -> None:
        await self.backend.store(change)
        self.reload()

    def _say(self, news: str) -> None:
        self.app.clear_notifications()
        self.notify(news)
        self.refresh_bindings()
