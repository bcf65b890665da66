"""Labels and verdicts for a small model, where no routine describes the trajectory.

A label tells the trajectory's deeds in the page's own words, and the model chooses the verbs.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from relabeler.deeds import Deed, completes_a_request, concludes, deeds_of, effective_steps
from relabeler.relabeler import Label, Verdict
from relabeler.wording import listed
from webagent.episode import Episode
from webagent.language.words import WORD, content_stems
from webagent.models.model import Scorer
from webagent.pages import without_numbers

VERBS = ("click", "open", "choose")
MOST_DEEDS, MOST_USES = 10, 5
SPARE_STEPS = 1
"""How many more steps than the labelled trajectory an attempt may take and still be shown."""

ASKING = """\
Each control on a web page is followed by how someone would ask for it to be used.

link "Annual report": open "Annual report"
clickable "archive": archive it
clickable "Maria Lunch on": open "Maria Lunch on"
button "Save draft": save draft
option "Blue": choose "Blue"
clickable "Download": download it
clickable "dolor": click "dolor"
button "OK": click "OK"
"""


class NarratedRelabeler:
    def __init__(self, model: Scorer) -> None:
        self._model = model

    async def label(self, trajectory: Episode) -> Label | None:
        if _flaw(trajectory):
            return None
        clauses, gists = [], []
        for _, group in groupby(deeds_of(trajectory), _clause_key):
            deeds = list(group)
            clause, gist = await self._use(deeds) if deeds[0].kind == "use" else _setting(deeds)
            clauses.append(clause)
            gists.append(gist)
        told = ", then ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))
        return Label(f"{told[0].upper()}{told[1:]}.", listed(list(dict.fromkeys(gists))))

    async def judge(self, attempt: Episode, labelled: Episode) -> Verdict:
        """Checks alone decide: the label says no more than the deeds, so they must be the same."""
        if flaw := _flaw(attempt):
            return Verdict(False, flaw)
        done, asked = Counter(deeds_of(attempt)), Counter(deeds_of(labelled))
        steps, shown = effective_steps(attempt), effective_steps(labelled)
        if asked - done:
            return Verdict(False, "following the label left part of it undone")
        if done - asked:
            return Verdict(False, "following the label did more than it asks")
        if concludes(steps[-1]) != concludes(shown[-1]):
            return Verdict(False, "following the label ended differently")
        if len(steps) > len(shown) + SPARE_STEPS:
            return Verdict(False, "following the label took a roundabout way")
        return Verdict(True, "following the label did the same things with the same values")

    async def _use(self, deeds: Sequence[Deed]) -> tuple[str, str]:
        """The clause for using a control, in one row or several, and the clause without values."""
        name, rows = deeds[0].name, listed([_quoted(deed.row) for deed in deeds if deed.row])
        if len(deeds) > 1:
            rows = f"{len(deeds)} items: {rows}" if rows else f"{len(deeds)} times"
        if verb := await self._verb(deeds[0]):
            thing = _quoted(name) if name else f"the {deeds[0].role}"
            return f"{verb} {thing}{f' for {rows}' if rows else ''}", f"{verb} an item"
        order = name[0].lower() + name[1:]
        joint = " for " if " " in name else " "
        return joint.join(filter(None, [order, rows])), WORD.findall(order)[0]

    async def _verb(self, deed: Deed) -> str:
        """The verb that asks for the control, or nothing if its own name is one."""
        own = [word.lower() for word in deed.name.split()[:1] if word.isalpha()]
        verbs = list(dict.fromkeys([*VERBS, *own]))
        prompt = f'{ASKING}{deed.role} "{without_numbers(deed.name)}":'
        scores = await self._model.score([(prompt, f" {verb}") for verb in verbs])
        best = verbs[scores.index(max(scores))]
        return "" if best in own else best


def _flaw(episode: Episode) -> str | None:
    if episode.failure:
        return episode.failure
    if not (deeds := deeds_of(episode)):
        return "nothing was done"
    if len(deeds) > MOST_DEEDS or sum(deed.kind == "use" for deed in deeds) > MOST_USES:
        return "it does more than one request would ask for"
    return (
        None
        if completes_a_request(effective_steps(episode)[-1])
        else "it stops short of a whole job"
    )


def _clause_key(deed: Deed) -> tuple[str, str]:
    return deed.kind, deed.name if deed.kind == "use" else ""


def _setting(deeds: Sequence[Deed]) -> tuple[str, str]:
    places = [f" for {_quoted(deed.row)}" if deed.row else "" for deed in deeds]
    if deeds[0].kind == "set":
        parts = [
            f"{_field(deed)}{place} to {_value(deed.value)}"
            for deed, place in zip(deeds, places, strict=True)
        ]
        return f"set {listed(parts)}", "fill in a form"
    verb = "select" if deeds[0].kind == "tick" else "clear"
    names = [_quoted(deed.name) + place for deed, place in zip(deeds, places, strict=True)]
    return f"{verb} {listed(names)}", f"{verb} options"


def _field(deed: Deed) -> str:
    """A name such as "To" does not read as a name on its own."""
    name = deed.name.rstrip(": *")
    return name if content_stems(name) else " ".join(filter(None, ["the", name, "field"]))


def _value(text: str) -> str:
    """Numbers, dates and times go without quotation marks."""
    return text if text[0].isdigit() and " " not in text else _quoted(text)


def _quoted(text: str) -> str:
    return f'"{text}"'
