"""Compare answers with numbers, money, dates and URLs normalised.

The form of the expected text decides how an answer is read: "2025-06-09" and "June 9, 2025" are
dates, "$1,200.50" is money, "12" is a number, "https://..." is a URL, and all else is a phrase.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import parse_qsl, unquote, urlsplit

MONTHS = "january february march april may june july august september october november december"
NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)
_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS.split()) + "|sept"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,? (?P<year>\d{4})\b)?"
DATE_FORMS = (
    r"\b(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
    r"\b(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{4})\b",
    rf"\b(?P<month>{_MONTH})\.? {_DAY}{_YEAR}",
    rf"\b{_DAY} (?:of )?(?P<month>{_MONTH})\b\.?{_YEAR}",
)
NUMBER = r"(?<![\w.,])-?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?!\d)"
MONEY = rf"(?:[$£€]|\b(?:usd|gbp|eur)) ?{NUMBER}|{NUMBER} ?(?:[£€]|dollars?\b|usd\b|eur)"
TIME = r"\b\d\d?:\d\d(?::\d\d)?"
URL = r"https?://[^\s<>\"']*[^\s<>\"'.,;:!?)\]]"


def states(answer: str, expected: str, *, goal: str = "", rivals: Iterable[str] = ()) -> bool:
    """Whether the first value of its kind in the answer is the expected one.

    An answer may be a sentence, but gains nothing by listing candidates. Values that merely repeat
    the goal are passed over. For a phrase, the values of its kind are itself and its rivals.
    """
    kind, wanted = _classify(expected)
    phrases = [expected, *rivals]
    repeated = _values(goal, kind, phrases)
    for value in _values(answer, kind, phrases):
        if _agree(value, wanted):
            return True
        if not any(_agree(value, other) for other in repeated):
            return False
    return False


def mentions(answer: str, expected: str) -> bool:
    """Whether the expected value is anywhere in the answer."""
    kind, wanted = _classify(expected)
    return any(_agree(value, wanted) for value in _values(answer, kind, [expected]))


def equals(answer: str, expected: str) -> bool:
    """Whether the answer is the expected value and nothing more."""
    return _agree(_classify(answer)[1], _classify(expected)[1])


def url_matches(url: str, expected: str) -> bool:
    """Whether the address is the expected page, with at least the expected query."""
    found, wanted = _Address.parse(url), _Address.parse(expected)
    return found.page == wanted.page and wanted.query <= found.query


def normalise(text: str) -> str:
    """The text's words, without case, accents or punctuation."""
    return " ".join(re.findall(r"\w+", _fold(text)))


@dataclass(frozen=True)
class _Address:
    page: str
    query: frozenset[tuple[str, str]]

    @classmethod
    def parse(cls, url: str) -> "_Address":
        try:
            parts = urlsplit(url.strip())
        except ValueError:
            return cls(url, frozenset())
        host = re.sub(r":(80|443)$", "", parts.netloc.lower())
        return cls(host + unquote(parts.path).rstrip("/"), frozenset(parse_qsl(parts.query)))


@dataclass(frozen=True)
class _Date:
    year: int | None
    month: int
    day: int


def _agree(found: object, wanted: object) -> bool:
    if isinstance(found, _Date) and isinstance(wanted, _Date) and not (found.year and wanted.year):
        return (found.month, found.day) == (wanted.month, wanted.day)
    return found == wanted


def _classify(text: str) -> tuple[str, object]:
    """The kind of value that the whole text is, and that value."""
    if re.fullmatch(URL, text.strip(), re.IGNORECASE):
        return "url", _Address.parse(text)
    folded = _fold(text).strip("\"' ").removesuffix(".")
    for kind, pattern in [*(("date", form) for form in DATE_FORMS), ("money", MONEY)]:
        if re.fullmatch(pattern, folded):
            return kind, _values(folded, kind)[0]
    if re.fullmatch(NUMBER, folded) or folded in NUMBER_WORDS.split():
        return "number", _numbers(folded)[0]
    return "phrase", normalise(text) or folded


def _values(text: str, kind: str, phrases: Iterable[str] = ()) -> list[object]:
    """The text's values of one kind, in order."""
    if kind == "url":
        return [_Address.parse(url) for url in re.findall(URL, text, re.IGNORECASE)]
    if kind == "phrase":
        longest_first = sorted(filter(None, map(normalise, phrases)), key=len, reverse=True)
        pattern = "|".join(map(re.escape, longest_first))
        return re.findall(rf"\b(?:{pattern})\b", normalise(text)) if pattern else []
    dates, rest = _take_dates(re.sub(URL, " ", _fold(text)))
    if kind == "date":
        return [*dates]
    rest = re.sub(TIME, " ", rest)
    amounts, others = " ".join(re.findall(MONEY, rest)), re.sub(MONEY, " ", rest)
    first, second = (amounts, others) if kind == "money" else (others, amounts)
    return [*(_numbers(first) or _numbers(second))]


def _take_dates(text: str) -> tuple[list[_Date], str]:
    """The dates in the text, and the text with them blanked."""
    found = {}
    for form in DATE_FORMS:
        for match in re.finditer(form, text):
            year, month, day = match.group("year", "month", "day")
            if not month.isdecimal():
                month = [name[:3] for name in MONTHS.split()].index(month[:3]) + 1
            found[match.start()] = _Date(int(year) if year else None, int(month), int(day))
        text = re.sub(form, lambda match: " " * len(match[0]), text)
    return [found[start] for start in sorted(found)], text


def _numbers(text: str) -> list[Decimal]:
    """Words count only where there are no digits, as "one" is so often a pronoun."""
    words = NUMBER_WORDS.split()
    in_digits = [Decimal(number.replace(",", "")) for number in re.findall(NUMBER, text)]
    return in_digits or [Decimal(words.index(w)) for w in normalise(text).split() if w in words]


def _fold(text: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join("".join(letters).casefold().split())
