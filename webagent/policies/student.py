"""Act by the student's network, in milliseconds and with no language model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch

from envs import AskUser, Click, GiveUp, Stop
from envs.addresses import looks_destructive
from webagent.episode import STUDENT, Candidate, Decision, Episode, describe
from webagent.language.mood import alterations, seeks_information
from webagent.student.appraisal import Appraisal, Option
from webagent.student.network import Network
from webagent.student.sight import Sight

CANDIDATES_RECORDED = 5
LIKELY = 0.5
CONFIDENT_VALUE, CONFIDENT_SAY = 0.8, 0.3
"""A policy may be right and still share its probability among several good actions."""
WRITE_RISK = 0.05

Scruple = Callable[[Episode, Option], bool]
"""Whether an action may be taken."""


class StudentPolicy:
    """With `scruples` it gives up wherever one fails, which hands the goal on in a cascade."""

    def __init__(self, network: Network, *scruples: Scruple, looks_ahead: bool = True) -> None:
        self._network = network
        self._scruples = scruples
        self._looks_ahead = looks_ahead

    async def decide(self, episode: Episode) -> Decision:
        with _one_thread():
            appraisal = Appraisal(self._network, Sight(episode))
            options = appraisal.ranked(self._looks_ahead)
        best, action = options[0], options[0].action
        candidates = tuple(
            Candidate(describe(each.action, episode.seen), each.say, each.can, each.value)
            for each in options[:CANDIDATES_RECORDED]
        )
        if not all(allows(episode, best) for allows in self._scruples):
            action = GiveUp("I am not sure enough of the next step.")
        elif isinstance(action, Stop) and not _seems_done(appraisal):
            action = GiveUp("I know no further step, and doubt that the goal is met.")
        elif action == Stop():
            shown = [*episode.seen.headings[:1], *episode.seen.alerts] or [episode.seen.title]
            action = Stop(f"The page shows: {' '.join(shown)}")
        foreseen = [effect for effect, chance in best.effects.items() if chance > LIKELY]
        thought = (
            f"{appraisal.value:.0%} to reach the goal from here. "
            f"I expect that this {', '.join(foreseen) or 'shows nothing'}."
        )
        return Decision(action, STUDENT, thought, candidates=candidates)


@contextmanager
def _one_thread() -> Iterator[None]:
    """For so small a network, waking a second thread costs more than its share of the work."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _seems_done(appraisal: Appraisal) -> bool:
    """It has acted, and has used or can see every name, number and quotation of the goal."""
    sight = appraisal.sight
    return appraisal.value >= LIKELY and bool(sight.episode.steps) and not sight.absent


def is_confident(episode: Episode, option: Option) -> bool:
    return option.can * option.value >= CONFIDENT_VALUE and option.say >= CONFIDENT_SAY


def goes_on(episode: Episode, option: Option) -> bool:
    """Leaves the last word to a model that can read."""
    return not isinstance(option.action, Stop | AskUser)


def only_looks(episode: Episode, option: Option) -> bool:
    """Whether it follows a plain link, for a goal that asks for no change."""
    if not seeks_information(episode.goal) or option.effects["writes"] > WRITE_RISK:
        return False
    link = episode.seen.element(option.action.target) if isinstance(option.action, Click) else None
    if link is None or link.role != "link" or not link.href.startswith("http") or "#" in link.href:
        return False
    return not (looks_destructive(link.href, link.name) or alterations(link.name))
