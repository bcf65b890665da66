"""A goal being read, which keeps track of the parts that have been accounted for."""

import re
from collections.abc import Iterable
from itertools import groupby

from webagent.forms import Field
from webagent.language.acts import acts_in, leading_verb
from webagent.language.direction import direction_marked, direction_of_label
from webagent.language.words import (
    REASON,
    WORD,
    Span,
    content_stems,
    find,
    is_content,
    stem,
    stems,
    stretches,
)
from webagent.models.model import Scorer

LOOK_BACK = 20
SHORT = 4
"""A phrase of up to so many words does not run on into the next sentence."""
SENTENCE_END = re.compile(r"[a-z]{4}[.!?]\s")
NAME_ODDS = 2.5
NAME_ODDS_IF_MARKED = 0.0
"""How much likelier, in log odds, the model must find a word capitalised to call it a name."""


class Request:
    def __init__(self, text: str, claimed: Iterable[Span] = ()) -> None:
        self.text = text
        self.claimed = list(claimed)
        self._is_name: dict[Span, bool] = {}

    def claim(self, spans: Iterable[Span]) -> None:
        self.claimed += spans

    def free(self, spans: Iterable[Span]) -> list[Span]:
        return [span for span in spans if not span.overlaps(self.claimed)]

    def outside_reasons(self, spans: Iterable[Span]) -> list[Span]:
        reasons = find(REASON, self.text)
        return [span for span in spans if not span.overlaps(reasons)]

    def words(self) -> list[Span]:
        """The words that carry meaning and are not yet accounted for."""
        return [word for word in self.free(find(WORD, self.text)) if is_content(word.text)]

    def phrases(self, longest: int) -> list[Span]:
        """Every unclaimed run of words, up to a length."""
        runs = groupby(find(WORD, self.text), key=lambda word: word.overlaps(self.claimed))
        return [
            phrase
            for taken, words in runs
            if not taken
            for phrase in stretches(self.text, list(words), longest)
            if longest > SHORT or not SENTENCE_END.search(phrase.text)
        ]

    def follows_label(self, span: Span, label: str) -> bool:
        """Whether the field's label stands right before the span."""
        wanted, before = stems(label), self.text[: span.start]
        linked = re.sub(r"\s(?:to|is|as|of)\W*$", "", before)
        return bool(wanted) and any(
            stems(each)[-len(wanted) :] == wanted for each in (before, linked)
        )

    def cue(self, span: Span, field: Field) -> int:
        """1 if the words before the span mark it for the field, -1 if for its opposite, else 0."""
        if self.follows_label(span, field.name):
            return 1
        wanted, marked = direction_of_label(field.name), direction_marked(self.text[: span.start])
        return 0 if not (wanted and marked) else 1 if wanted == marked else -1

    def claim_label(self, label: str) -> None:
        wanted = content_stems(label)
        self.claim(word for word in self.words() if stem(word.text) in wanted)

    async def names(self, model: Scorer) -> list[Span]:
        """The unclaimed words that name something, however the user happened to type them."""
        words = [word for word in self.words() if word.text.isalpha()]
        if unsure := [w for w in words if w not in self._is_name and self._may_be_name(w)]:
            spellings = [(w.text.lower(), w.text.capitalize(), w.text.upper()) for w in unsure]
            pairs = [("It was all about", f" {each}") for three in spellings for each in three]
            scores = await model.score(pairs)
            for index, word in enumerate(unsure):
                lower, *capitalised = scores[3 * index : 3 * index + 3]
                marked = direction_marked(self.text[: word.start])
                needed = NAME_ODDS_IF_MARKED if marked else NAME_ODDS
                self._is_name[word] = max(capitalised) - lower > needed
        return [word for word in words if self._is_name.get(word, self.is_capitalised(word))]

    def is_capitalised(self, word: Span) -> bool:
        """Whether it has a capital that the start of a sentence does not explain."""
        telling = not (self.text.isupper() or self._opens_sentence(word))
        return telling and word.text[0].isupper()

    def _opens_sentence(self, word: Span) -> bool:
        before = self.text[max(0, word.start - LOOK_BACK) : word.start]
        return bool(re.search(r"(?:^|[.!?:])\W*$", before))

    def _may_be_name(self, word: Span) -> bool:
        """Whoever capitalises one name does so with the rest, which leaves few words in doubt."""
        if self.is_capitalised(word) or (len(word.text) == 1 and word.text.islower()):
            return False
        if self._opens_sentence(word):
            return not (leading_verb(word.text) or acts_in(word.text))
        careful = any(self.is_capitalised(w) and is_content(w.text) for w in find(WORD, self.text))
        return not careful or bool(direction_marked(self.text[: word.start]))
