"""Labels and verdicts written by a capable model."""

import re
from dataclasses import dataclass
from functools import partial

from relabeler.asking import Lines, ask, is_none, requiring
from relabeler.relabeler import Label, Verdict
from relabeler.story import notation, tell
from webagent.episode import Episode
from webagent.models.model import Model

QUOTATION = re.compile(r'["“]([^"“”]+)["”]')

LABELLING = """\
Below is what someone did on a website. Write the request that a person could have made to an \
assistant for exactly this outcome. {notation}

{story}

First say in a few sentences what came of the steps, going by what the pages show. Then take the \
first case that fits.

1. {change} Ask for that, and for every other change that was made.
2. Nothing was changed, and the steps led to a page that shows something which the first page did \
not. Ask one question that a user of this site might really have, that needs these steps, and \
whose one right answer is on the last page. If the point was rather to see the page, as with a \
sorted list or an empty form, ask for it to be shown.
3. Nothing came of it: the site refused the form, it was filled in and never sent, or the steps \
led nowhere. Write "none" in all three lines.

The request:
- is a sentence or two in a person's own words. It says what is wanted, never what to click, and \
leaves out detours and words that were only typed to find something.
- is enough for someone who starts on the first page and has not seen the steps. It names the \
record that was acted on as the site names it. If that was picked from a list, it says what sets \
it apart, and says "cheapest" or "latest" only if the list shows that.
- gives every value that was entered or chosen, with free text word for word in double quotes, \
and no value that was left as it was.
- claims nothing that the pages do not show, and does not give away the answer to a question.

End with these three lines:
Instruction: the request
Task: the request without its values, in lower case, as a verb and its object
Answer: for a question, the shortest answer, in the page's words; otherwise none"""

CHANGED = "The site accepted a change to its data."
WOULD_CHANGE = """\
The last step was held back for safety, and would have changed the site's data: it is no mere \
preview or search. Take it as accepted."""

JUDGING = """\
Below is a user's request and what an agent did about it on a website. Decide whether the request \
was carried out exactly. {notation}

# The request
{request}

# What the agent did
{story}

# How it ended
{ending}

Check each of these in a line, going by what the pages show and never by the agent's word:
- wrong record: is the thing acted on or looked at the one that was asked for? If it was to be \
the cheapest, the latest or the like, compare it with the others listed.
- wrong value: compare each value in the request with what was entered, digit by digit and word \
by word. Fields that the request leaves open should keep their defaults, unless the site needs them.
- unfinished: was every part done, up to the last confirmation?
- refused: did the site accept it, or did it show an error or the same form again?
- extra change: was anything changed that the request did not ask for? Looking around, detours \
and mistakes that were put right do no harm.
- wrong answer: if the request asks something, work out the answer from the pages yourself, check \
that they were searched or filtered for just what was asked, and compare it with the agent's reply.

End with these three lines:
Fault: one of the six names above, or none
Reason: one sentence
Verdict: yes if there is no fault, otherwise no"""

FAULTS = ("wrong record", "wrong value", "unfinished", "refused", "extra change", "wrong answer")
HELD_ENDING = """\
The last step was held back for safety, so the site never got it and shows no result. That is no \
fault. Judge as if the site had accepted it: the request counts as carried out if that step is the \
one that would do it, with the right record and every value in place."""


@dataclass(frozen=True)
class PromptedRelabeler:
    model: Model

    async def label(self, trajectory: Episode) -> Label | None:
        if not any(step.after.changes or step.after.writes for step in trajectory.steps):
            return None
        story, change = tell(trajectory), WOULD_CHANGE if trajectory.ends_held else CHANGED
        prompt = LABELLING.format(notation=notation(), story=story, change=change)
        lines = await ask(self.model, prompt, partial(_fault_in_label, trajectory))
        if lines is None or is_none(lines["instruction"]):
            return None
        answer = "" if is_none(lines.get("answer", "")) else lines["answer"]
        return Label(lines["instruction"], lines["task"].lower().rstrip("."), answer)

    async def judge(self, attempt: Episode, labelled: Episode) -> Verdict:
        """The attempt stands or falls by its own pages, whatever the labelled trajectory did."""
        held = attempt.ends_held
        if attempt.status != "done" and not held:
            return Verdict(False, f"unfinished: {attempt.answer}")
        later = [f"Later the user added: {text}" for _, text in attempt.corrections]
        prompt = JUDGING.format(
            notation=notation(),
            request="\n".join([attempt.goal, *later]),
            story=tell(attempt),
            ending=HELD_ENDING if held else f"The agent replied: {attempt.answer or '(nothing)'}",
        )
        if (lines := await ask(self.model, prompt, _fault_in_verdict)) is None:
            return Verdict(False, "the judge gave no readable verdict")
        fault = next(
            (name for name in FAULTS if lines.get("fault", "").lower().startswith(name)), None
        )
        if _says(lines["verdict"], "yes") and not fault:
            return Verdict(True, lines.get("reason", ""))
        return Verdict(False, f"{fault or 'not as asked'}: {lines.get('reason', '')}".strip(": "))


def _fault_in_label(trajectory: Episode, lines: Lines) -> str | None:
    if "instruction" in lines and is_none(lines["instruction"]):
        return None
    if fault := requiring("Instruction", "Task")(lines):
        return fault
    pages = [trajectory.start, *(step.after for step in trajectory.steps)]
    texts = [f"{page.title} {page.text}" for page in pages]
    shown = _words(" ".join(texts + [step.description for step in trajectory.steps]))
    for quoted in QUOTATION.findall(lines["instruction"]):
        if _words(quoted) not in shown:
            return f'The instruction quotes "{quoted}", which no page or step shows'
    return None


def _fault_in_verdict(lines: Lines) -> str | None:
    readable = _says(lines.get("verdict", ""), "yes|no")
    return None if readable else 'There is no line "Verdict: yes" or "Verdict: no"'


def _says(text: str, word: str) -> bool:
    return re.match(rf"\W*(?:{word})\b", text, re.IGNORECASE) is not None


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
