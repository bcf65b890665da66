"""The words of a request that carry its meaning, and the other words that may stand for them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from webagent.language.words import QUOTED, WORD, find, is_content, plain, stem
from webagent.models.encoder import load_encoder

_KIN = """
price cost fare charge fee bill pay paid spend spent total amount
stock available availability
bug defect fault
enhancement feature improvement idea
task chore todo
ticket issue
topic thread discussion
reply answer response comment
post remark message
forum board
owner assignee assigned responsible belong handle working
reporter filed raised logged submitted opened
created opened filed placed submitted started
author wrote written writer posted
customer buyer client
member user profile
buy bought purchase order
sell sold sale seller
quantity qty units
ship shipping deliver delivery send sent
address location
product item
status state
priority urgent urgency important importance
rating score stars rated
due deadline
start begin depart departure leave
end finish arrive arrival land
phone telephone
reference confirmation
coupon voucher promo
history revisions
cart basket
trip flight booking
nonstop direct
cancelled canceled
subscribe subscription follow watch
resolve close
sticky pin pinned
keyword tag label
stock inventory
"""
"""Each line holds words that English uses for one another when it speaks of records."""
_VAGUE = """
how many much whats whose whom tell know show find look see give say said says anyone someone
somebody something thing things one ones currently current now right still exactly actually really
altogether overall according again ever yet far kind sort name called page site got come came take
takes make makes put listed whether wondering curious check remind use used everything
"""
VAGUE = frozenset(_VAGUE.split())
PHRASES = {
    r"out of stock|sold[- ]out|not available": "unavailable",
    r"non-stop": "nonstop",
    r"to-do": "todo",
    r"wish ?list": "wish list",
    r"e-mail": "email",
}
CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_")
COMMONEST_ID, RAREST_ID = 1500, 30000
RARE = 0.75


@dataclass(frozen=True)
class Term:
    text: str
    root: str
    weight: float
    """From 0 to 1: how rare the word is in English."""
    is_name: bool
    """Capitalised, quoted or a number: an answer must be about this very thing."""

    @property
    def kin(self) -> frozenset[str]:
        return _thesaurus().get(self.root) or frozenset([self.root])

    def credit(self, words: frozenset[str]) -> float:
        """1 if the words hold this one, a little less if they hold one that may stand for it."""
        return 1 if self.root in words else 0 if self.kin.isdisjoint(words) else 0.8


def terms_of(text: str) -> tuple[Term, ...]:
    text = _regular(text)
    quotes = find(QUOTED, text)
    terms: dict[str, Term] = {}
    for word in find(WORD, text):
        begins_sentence = not re.search(r"[^.!?:\s]\s*$", text[: word.start])
        capital = word.text[0].isupper() and not begins_sentence
        is_name = capital or word.text[0].isdigit() or word.overlaps(quotes)
        if is_content(word.text) and (is_name or plain(word.text) not in VAGUE):
            weight = max(rarity(plain(word.text)), RARE * is_name)
            terms.setdefault(root(word.text), Term(word.text, root(word.text), weight, is_name))
    return tuple(terms.values())


def coverage(terms: Iterable[Term], words: frozenset[str]) -> float:
    """The share of the terms, by weight, that the words account for."""
    credits = [(term.weight, term.credit(words)) for term in terms]
    return sum(w * credit for w, credit in credits) / (sum(w for w, _ in credits) or 1)


@lru_cache(maxsize=50_000)
def roots(text: str) -> frozenset[str]:
    return frozenset(map(root, WORD.findall(_regular(text))))


@lru_cache(maxsize=50_000)
def content_roots(text: str) -> frozenset[str]:
    return frozenset(root(word) for word in WORD.findall(_regular(text)) if is_content(word))


@lru_cache(maxsize=50_000)
def root(word: str) -> str:
    """A stem that also joins reply with replies, and owner with owned."""
    if word[0].isdigit():
        return re.sub(r"(?<=\d)(?:st|nd|rd|th)$", "", word.lower())
    return re.sub(r"(?<=\w{3})(?:er|ly)$|(?<=\w{3})[yi]$", "", stem(word))


def rarity(word: str) -> float:
    """The encoder's vocabulary is in order of frequency, and spells rarer words in pieces."""
    forms = (word, word.removesuffix("s"))
    rank = min(load_encoder()[0].token_to_id(form) or RAREST_ID for form in forms)
    return max(0.2, math.log(rank / COMMONEST_ID) / math.log(RAREST_ID / COMMONEST_ID))


def spaced(text: str) -> str:
    """With run-together names set apart: ReleaseProcess, order_status."""
    return CAMEL.sub(" ", text)


def _regular(text: str) -> str:
    for phrase, usual in PHRASES.items():
        text = re.sub(phrase, usual, text, flags=re.IGNORECASE)
    return spaced(text)


@cache
def _thesaurus() -> dict[str, frozenset[str]]:
    kin: dict[str, frozenset[str]] = {}
    for line in _KIN.splitlines():
        group = frozenset(map(root, line.split()))
        kin |= {word: kin.get(word, group) | group for word in group}
    return kin
