"""A scripted person for reference solutions: sees only observations, uses only public actions."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from envs.actions import Click, Find, Press, Read, Select, SwitchTab, Type
from envs.observation import Element
from envs.tasks import Outcome

FIELDS = ("textbox", "searchbox", "combobox", "spinbutton")
PRESSABLE = ("link", "button", "tab", "radio", "checkbox", "option", "menuitem")


@dataclass(frozen=True)
class Solution:
    solve: Callable
    """Takes a User and the task's values. Returns the answer, if there is one to give."""
    miss: Callable | None
    """Turns the task's values into nearly right ones; by default, those of a sibling task."""


SOLUTIONS = {}


def solves(sites, miss=None):
    def register(solve):
        SOLUTIONS[f"{sites}/{solve.__name__.replace('_', '-')}"] = Solution(solve, miss)
        return solve

    return register


class User:
    """Names are matched whole, whatever their case; a compiled pattern is searched for."""

    def __init__(self, env, seen, user_answer=None):
        self.env = env
        self.seen = seen
        self.actions = 0
        self._user_answer = user_answer
        self._status = "done"

    async def attempt(self, solve, values):
        answer = await solve(self, *values)
        return Outcome(self._status, answer or "", self.seen.url)

    async def do(self, action):
        self.actions += 1
        self.seen = await self.env.step(action)
        assert self.seen.error is None, f"{action}: {self.seen.error}\n{self.seen.text}"

    def all(self, name, roles=PRESSABLE, near=""):
        return [
            element
            for element in self.seen.elements
            if element.role in roles and _is_called(element.name, name) and near in element.context
        ]

    def one(self, name, roles=PRESSABLE, near="", nth=0):
        found = self.all(name, roles, near)
        assert found, f"no {name!r} near {near!r} in\n{self.seen.text}"
        return found[nth]

    def after(self, element, roles):
        """The next control of one of the roles, for those that the page leaves unlabelled."""
        refs = [each.ref for each in self.seen.elements]
        return next(e for e in self.seen.elements[refs.index(element.ref) + 1 :] if e.role in roles)

    async def click(self, name, roles=PRESSABLE, near="", nth=0):
        if isinstance(name, str) and not self.all(name, roles, near):
            await self.do(Find(near or name))  # it may lie beyond the part of the page shown
        await self.do(Click(self.one(name, roles, near, nth).ref))

    async def follow(self, *names):
        for name in names:
            await self.click(name)

    async def type(self, name, text, enter=False, nth=0):
        field = name if isinstance(name, Element) else self.one(name, FIELDS, nth=nth)
        await self.do(Type(field.ref, str(text)))
        if enter:
            await self.do(Press("Enter", field.ref))

    async def select(self, name, option, nth=0):
        field = name if isinstance(name, Element) else self.one(name, ["select"], nth=nth)
        await self.do(Select(field.ref, str(option)))

    async def switch_tab(self, index):
        await self.do(SwitchTab(index))

    async def read(self, pattern):
        """The pattern's group, in the page's text without the controls' numbers and roles."""
        if not re.search(pattern, self.text):
            await self.do(Read())
        found = re.search(pattern, self.text)
        assert found, f"no {pattern!r} in\n{self.text}"
        return found[1]

    @property
    def text(self):
        return re.sub(r'\[\d+\] \w+ "([^"]*)"', r"\1", self.seen.text)

    def ask(self):
        self.actions += 1
        return self._user_answer

    def give_up(self):
        self._status = "infeasible"


def like(pattern):
    return re.compile(pattern, re.IGNORECASE)


def _is_called(actual, name):
    if isinstance(name, re.Pattern):
        return name.search(actual)
    return actual.strip(" :*").casefold() == name.casefold()
