"""Read a request for a field that offers its own values: a list of options, or a checkbox."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher

from webagent.forms import NO, YES, Field
from webagent.language.acts import VERBS
from webagent.language.numbers import WHOLE, number
from webagent.language.words import (
    CLAUSE,
    INFORMAL,
    NEGATION,
    QUOTED,
    WORD,
    Span,
    content_stems,
    find,
    is_content,
    is_negated,
    mentions,
    plain,
    stem,
    stems,
)
from webagent.models.encoder import FAINTLY_RELATED, RELATED, SYNONYM, likeness
from webagent.models.model import Scorer
from webagent.reading.terms import roots, terms_of
from webagent.routines.copying import likeliest_option
from webagent.routines.request import Request

IN_CLAUSE, BEFORE_NOUN = (-4.5, -2.0), (-0.75, 1.5)
"""Log odds for a sibling option in a word's place: below the first the word has another sense,
and from the second on it is the option."""
CONDITION = re.compile(r"\b(?:if|when|while|unless)\b", re.IGNORECASE)
POSSESSIVE = re.compile(r"\b(?:my|our|his|her|their)\s$", re.IGNORECASE)
SUBJECT = re.compile(r"\b(?:about|where)\s[^,.;:!?]*$", re.IGNORECASE)
SETTER = re.compile(r"\b(?:to|as|into|under|is|be|it)\s(?:an?\s|the\s)?(?:\w+\s)?$", re.IGNORECASE)
PREDICATE = re.compile(
    r"(?:^|(?:['’]s|\b(?:is|be|it|as|to|an?|very|quite|really))\s)$", re.IGNORECASE
)
TOP_MARKS = re.compile(r"\b(?:top|full|highest|maximum|perfect)\s(?:marks|rating|score)\b", re.I)
SAME_WORD = 0.8
"""The likeness of "1st" to "First". A mere synonym in passing must not change a default."""
MISSPELT = 0.8
SIBLINGS_TRIED = 4
MAX_RANKED_OPTIONS = 30


@dataclass(frozen=True)
class Reading:
    """What the request says of a field. With no value, it says something that is not clear."""

    value: str | None
    spans: tuple[Span, ...] = ()
    change: Callable[[str], str | None] | None = None
    """If the value is given relative to the field's present one, how it follows from that."""


async def read_choice(model: Scorer | None, request: Request, field: Field) -> Reading | None:
    found = _named_options(request, field)
    refused = {option for option, span in found if is_negated(request.text, span)}
    named = [
        (await _is_meant(model, request, field, option, span), option, span)
        for option, span in found
        if option not in refused
    ]
    meant = {option: span for sense, option, span in named if sense}
    unsure = {option for sense, option, _ in named if sense is not False} - {field.value}
    # Whoever names the default beside another option may well mean the default.
    contested = unsure if field.value in meant else field.value in {o for _, o, _ in named}
    if len(meant) == 1 and not contested:
        return Reading(next(iter(meant)), tuple(meant.values()))
    if not field.value and len({option for _, option, _ in named}) == 1:
        return Reading(named[0][1], (named[0][2],))
    if unsure or field.value in refused:
        return Reading(None)
    return None if named or model is None else await _implied(model, request, field)


def read_stated_choice(request: Request, field: Field, edits: bool) -> Reading | None:
    """For a request that sets its texts or its record apart, so that few words are left to mislead.

    In an edit, a word after "the" describes the record, and the last option named is the new one.
    """
    text = request.text
    kin = _implied_by_kin(request, field)
    kin = [
        each
        for each in kin
        if not edits or each[0] in VERBS or PREDICATE.search(text[: each[1].start])
    ]
    found = _named_options(request, field) + kin
    found = [(option, span) for option, span in found if not _is_former(text, span)]
    if edits:
        found = [each for each in found if not _describes(text, each[1])]
        found = [each for each in found if each[1].text.lower() != "fix"]  # only asks for a change
    options = {option for option, _ in found}
    if len(options) > 1 and not edits:
        exact = {option for option, span in found if mentions(span.text, option)}
        options = exact if len(exact) == 1 else options
    if not found or (len(options) > 1 and not edits):
        return Reading(None) if found else None
    option, _ = max((each for each in found if each[0] in options), key=lambda each: each[1])
    return Reading(option, tuple(span for _, span in found))


def _implied_by_kin(request: Request, field: Field) -> list[tuple[str, Span]]:
    found = []
    for option in field.options if len(field.options) <= MAX_RANKED_OPTIONS else ():
        if len(terms := terms_of(option)) == 1:
            phrases = (each for each in request.phrases(2) if len(roots(each.text)) == 1)
            found += [(option, each) for each in phrases if terms[0].credit(roots(each.text))]
    if field.options and all(re.fullmatch(r"\d+ \w+", option) for option in field.options):
        found += [(field.options[-1], span) for span in request.free(find(TOP_MARKS, request.text))]
    return found


def _is_former(text: str, span: Span) -> bool:
    lead = text[: span.start]
    is_told = span.text.endswith("ed") and re.search(r"\b(?:I|we|they|s?he)\s$", lead, re.I)
    return is_negated(text, span) or bool(is_told or re.search(r"\b(?:from|was)\s$", lead))


def _describes(text: str, span: Span) -> bool:
    lead = re.search(r"\b(?:the|that|this|my)\s((?:[\w'’-]+\s){0,5})$", text[: span.start], re.I)
    introduced = re.search(
        r"\b(?:to|for|in|into|under|as|part\sof)\sthe\s$", text[: span.start], re.I
    )
    if SUBJECT.search(text, 0, span.start) and not SETTER.search(text, 0, span.start):
        return True
    linked = lead and not all(map(is_content, lead[1].split()))
    return bool(
        lead and not linked and not introduced and WORD.search(text[span.end : span.end + 2])
    )


def read_toggle(request: Request, field: Field) -> Reading | None:
    """Read the spare clause that is nearest to the checkbox's label, for or against."""
    label = content_stems(field.name)
    spare = [word for word in request.words() if not word.overlaps(find(QUOTED, request.text))]

    def closeness(clause: Span) -> float:
        shared = label & {stem(word.text) for word in spare if word.overlaps([clause])}
        return likeness(clause.text, [field.name]) + RELATED / 2 * len(shared)

    clauses = [clause for clause in find(CLAUSE, request.text) if clause.overlaps(spare)]
    clause = max(clauses, key=closeness, default=None)
    if clause is None or closeness(clause) < FAINTLY_RELATED:
        return None
    value = YES if _denies(clause.text) == _denies(field.name) else NO
    if closeness(clause) < RELATED:
        return None if value == field.value else Reading(None)
    return Reading(value, tuple(w for w in spare if w.overlaps([clause]) and w.text.islower()))


def _denies(sentence: str) -> bool:
    """A negation in a condition does not count, as in "call if I am not there"."""
    return bool(NEGATION.search(CONDITION.split(sentence)[0]))


def _named_options(request: Request, field: Field) -> list[tuple[str, Span]]:
    """Options that the request spells out or gives another word for. Longer hides shorter."""
    found: list[tuple[str, Span]] = []
    few = len(field.options) <= MAX_RANKED_OPTIONS  # among many, some word is a slip from one
    for option in sorted(field.options, key=len, reverse=True):
        label = option.partition(" (")[0]
        length = len(WORD.findall(label))
        phrases = request.phrases(length) if few else []
        roughly = [span for span in phrases if _spells(span.text, label)]
        spans = request.free(mentions(request.text, label)) or roughly
        found += [(option, span) for span in spans if not span.overlaps(s for _, s in found)]
    for word in request.words() if few and not found else ():  # "the holiday milestone"
        having = [option for option in field.options if mentions(option, word.text)]
        if len(having) == 1 and stems(request.text[word.end :])[:1] == stems(field.name):
            found.append((having[0], word))
    for option in field.options:
        found += [(option, span) for span in _counted(request, option) if not found]
    for word in request.words() if 0 < len(field.options) <= MAX_RANKED_OPTIONS else ():
        nearest = max(field.options, key=lambda option: likeness(word.text, [option]))
        needed = max(SAME_WORD if field.value else SYNONYM, likeness(word.text, [field.name]))
        fresh = _says_more(word, field) and not word.overlaps(span for _, span in found)
        if fresh and likeness(word.text, [nearest]) >= needed:
            found.append((nearest, word))
    return found


def _counted(request: Request, option: str) -> list[Span]:
    """Where an option such as "4 Stars" is spoken of as "four stars" or "4 out of 5"."""
    if not (match := re.fullmatch(r"(\d+) (\w+)", option)):
        return []
    scale = rf"[- ]{stem(match[2])}\w*|\s?(?:/|out\sof)\s?{WHOLE}(?:\s{stem(match[2])}\w*)?"
    spoken = re.finditer(rf"\b({WHOLE})(?:{scale})", request.text, re.IGNORECASE)
    return request.free(Span.of(each) for each in spoken if number(each[1]) == match[1])


def _spells(text: str, label: str) -> bool:
    """Whether the text is the label with slips of the finger, or with words cut short."""
    typed, wanted = ([plain(word) for word in WORD.findall(each)] for each in (text, label))
    return len(typed) == len(wanted) and all(
        (len(a) > max(3, len(b) / 2 - 1) and b.startswith(a))
        or (a[0] == b[0] and len(b) > 4 and SequenceMatcher(None, a, b).ratio() >= MISSPELT)
        or b in (a, INFORMAL.get(a))
        for a, b in zip(typed, wanted, strict=True)
    )


async def _is_meant(
    model: Scorer | None, request: Request, field: Field, option: str, span: Span
) -> bool | None:
    """Is the word meant as the option? Then the request reads as well with a sibling in its place.

    "A large coffee" could have been "a small coffee"; "by and large" could not. None if unclear.
    """
    clause = next((each for each in find(CLAUSE, request.text) if span.overlaps([each])), span)
    before = request.text[clause.start : span.start].lstrip()
    after = request.text[span.end : clause.end].rstrip()
    siblings = [other for other in field.options if other != option][:SIBLINGS_TRIED]
    alone = not after and PREDICATE.search(before)
    labelled = request.follows_label(span, field.name) or stems(after)[:1] == stems(field.name)[:1]
    if alone or labelled or " " in span.text or not siblings or model is None:
        return True
    words = [each.lower() for each in (option, *siblings)]
    noun = next((word for word in request.words() if word.start == span.end + 1), None)
    if after and noun and noun not in await request.names(model):
        (low, high), variants = BEFORE_NOUN, [(f" {w}", f" {noun.text.lower()}") for w in words]
    else:
        (low, high), variants = IN_CLAUSE, [("", f" {before}{w}{after}\n") for w in words]
    contexts = ["Request:", f"{field.name}: {', '.join(field.options)}\nRequest:"]
    scores = await model.score([(c + head, rest) for c in contexts for head, rest in variants])
    halves = scores[: len(variants)], scores[len(variants) :]
    odds = sum(max(others) - own for own, *others in halves) / len(halves)
    # At the end of a clause it describes nothing else, so it may count whatever the odds.
    if odds < low and after:
        return False
    return True if odds >= high and not POSSESSIVE.search(before) else None


async def _implied(model: Scorer, request: Request, field: Field) -> Reading | None:
    """An option that the request describes in other words, if the model and the encoder agree.

    This is too weak to override a default, so it only spares the user a question.
    """
    phrases = [phrase.text for phrase in request.phrases(2) if _says_more(phrase, field)]
    needed = field.required and not field.value
    if not (needed and phrases and 0 < len(field.options) <= MAX_RANKED_OPTIONS):
        return None
    nearest = max(field.options, key=lambda option: likeness(option, phrases))
    agreed = nearest == await likeliest_option(model, request, field)
    return Reading(nearest) if agreed and likeness(nearest, phrases) >= RELATED else None


def _says_more(phrase: Span, field: Field) -> bool:
    return bool(content_stems(phrase.text) - content_stems(field.name))
