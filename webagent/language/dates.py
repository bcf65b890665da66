"""Find the dates and times in a request. Patterns say where they are; dateparser reads them."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from webagent.language.numbers import PERSON, PLACES, WHOLE, number
from webagent.language.words import EXCEPTION, Span

_UNITS = "first second third fourth fifth sixth seventh eighth ninth"
_TEENS = """tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth
nineteenth twentieth"""
_ORDINALS = [
    *_UNITS.split(),
    *_TEENS.split(),
    *(f"twenty.{unit}" for unit in _UNITS.split()),
    "thirtieth",
    "thirty.first",
]
ORDINAL = rf"(?:\d{{1,2}}(?:st|nd|rd|th)|{'|'.join(reversed(_ORDINALS))})"
DAY = rf"(?:{ORDINAL}|\d{{1,2}}(?![\d:]|\s?(?:[ap]m|{PERSON}|{PLACES}|of us)\b))"
HOURS = {"morning": (4, 12), "afternoon": (12, 18), "evening": (17, 24), "tonight": (17, 24)}
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
WEEKDAY = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?-i:[Ss](?:at|un))|mon|tues?|weds?"
    r"|thu(?:rs?)?|fri)\b"
)
YEAR = r"(?:(?:,?\s|-)?(?P<year>(?:19|20)\d\d)|(?:\s['’]|-|(?<=[a-z]))(?P<short>\d\d))?"
ON = rf"(?:(?P<weekday>{WEEKDAY})\.?,?\s)?"
TOMORROW = r"(?:tomorrow|tomorow|tmrw?|tmw)"
LENGTH = rf"(?:(?:(?P<count>{WHOLE})|an?|the)\s)?(?P<unit>day|week|fortnight|month)s?"

HOLIDAYS = {
    "valentine['’]?s day": "feb 14",
    "halloween": "oct 31",
    "christmas eve": "dec 24",
    "christmas day": "dec 25",
    "new year['’]?s eve": "dec 31",
    "new year['’]?s day": "jan 1",
}

_PATTERNS = [
    ON + r"(?P<iso>\d{4}[-/.]\d{1,2}[-/.]\d{1,2})",
    ON + r"(?P<numeric>\d{1,2}([-/.])\d{1,2}\3(?:\d{4}|\d\d)|\d{1,2}/\d{1,2})",
    ON + rf"(?:the\s)?(?P<day>{DAY})(?:\sof\s|[-\s])?(?P<month>{MONTH})(?!\s\d\d?(?:\W|$)"
    rf"(?!\s?(?:{PERSON}|{PLACES}|of us))){YEAR}",
    ON + rf"(?P<month>{MONTH})\.?[-\s]?(?:the\s)?(?P<day>{DAY}){YEAR}",
    ON + rf"(?:on\s)?the\s(?P<day>{ORDINAL})(?:\sof\s(?P<which>this|next)\smonth|(?<=\d..))",
    rf"(?<=on\s)(?P<holiday>{'|'.join(HOLIDAYS)})",
    rf"(?:in\s)?{LENGTH}\s(?:from|after)\s(?P<base>now|today|{TOMORROW}|{WEEKDAY})",
    rf"in\s(?:exactly\s)?(?!the){LENGTH}",
    rf"(?P<base>today|tonight|this(?=\s(?:morning|afternoon|evening))|{TOMORROW})",
    rf"(?P<which>next)\sweek,?\s(?:on\s)?(?P<base>{WEEKDAY})",
    rf"(?P<base>{WEEKDAY})\s(?:of\s)?(?P<which>next)\sweek",
    rf"(?:(?P<near>next)\s|this\s(?:coming\s)?)?(?P<base>{WEEKDAY})(?!\safter)",
    rf"{WEEKDAY}|(?:next|this|last)\s(?:week|weekend|month|year|spring|summer|autumn|fall|winter)"
    rf"|(?:in|of|early|mid|late|next)[-\s]{MONTH}|yesterday|asap|as soon as"
    r"|(?:few|couple|several)\s(?:of\s)?(?:days|weeks|months)",
]
PATTERNS = [re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE) for pattern in _PATTERNS]
SHIFT = re.compile(
    r"\b(?:not(?:\son)?|before|after|since|last|around|(?:day|week|month)s?\sfrom)\s(?:the\s)?$",
    re.IGNORECASE,
)
"""Words after which a date is only a landmark for the day that is meant."""
CLOCK = re.compile(
    r"\b(?:(\d{1,2})(?:[:.]([0-5]\d))?\s?([ap])\.?m\b|([01]?\d|2[0-3]):([0-5]\d)\b|noon\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class DateMention:
    span: Span
    readings: tuple[date, ...]
    """One if it is clear, two if it is ambiguous, none if it is vague or impossible."""


def find_dates(text: str, today: date) -> list[DateMention]:
    found: list[DateMention] = []
    for pattern in PATTERNS:
        for match in pattern.finditer(text):
            span = Span.of(match)
            if not span.overlaps(mention.span for mention in found):
                parts = {name: part.lower() for name, part in match.groupdict().items() if part}
                indirect = SHIFT.search(text, 0, span.start) or EXCEPTION.search(
                    text, 0, span.start
                )
                found.append(DateMention(span, () if indirect else _readings(parts, today)))
    return sorted(found, key=lambda mention: mention.span)


def clock_time(text: str) -> time | None:
    """The first time of day in the text."""
    if (match := CLOCK.search(text)) is None:
        return None
    if match[3]:
        return time(int(match[1]) % 12 + 12 * (match[3].lower() == "p"), int(match[2] or 0))
    return time(int(match[4] or 12), int(match[5] or 0))


def _readings(parts: dict[str, str], today: date) -> tuple[date, ...]:
    relative = "base" in parts or "unit" in parts
    days = _relative(parts, today) if relative else _calendar(parts, today)
    if weekday := parts.get("weekday"):
        days = [day for day in days if day and WEEKDAYS[day.weekday()] == weekday[:3]]
    return tuple(dict.fromkeys(filter(None, days)))


def _calendar(parts: dict[str, str], today: date) -> list[date | None]:
    if name := parts.get("holiday"):
        return [_parse(day, today) for holiday, day in HOLIDAYS.items() if re.match(holiday, name)]
    if "iso" in parts:
        return [_parse(parts["iso"], today, "YMD")]
    if "numeric" in parts:
        first, second, *year = re.split(r"\D", parts["numeric"])
        orders = [(first, second), (second, first)]
        return [_parse("/".join([*o, *year]), today) for o in orders if 0 < int(o[0]) <= 12]
    if "day" not in parts:
        return []
    spelled = (n for n, word in enumerate(_ORDINALS, 1) if re.fullmatch(word, parts["day"]))
    day = next(spelled, None) or int(re.sub(r"\D", "", parts["day"]))
    if "month" in parts:
        written = f"{parts['month'][:3]} {day} {parts.get('year') or parts.get('short', '')}"
        return [_parse(written, today)] if 0 < day <= 31 else []
    later = parts.get("which") == "next" or ("which" not in parts and day < today.day)
    month = (today.replace(day=28) + timedelta(4)) if later else today
    return [_parse(f"{month.year}-{month.month}-{day}", today, "YMD")]


def _relative(parts: dict[str, str], today: date) -> list[date | None]:
    base = parts.get("base", "today")
    days = [today + timedelta(bool(re.fullmatch(TOMORROW, base)))]
    if base[:3] in WEEKDAYS:
        ahead = WEEKDAYS.index(base[:3]) - today.weekday()
        coming, in_next_week = today + timedelta(ahead % 7 or 7), today + timedelta(ahead + 7)
        days = [in_next_week if "which" in parts else coming]
        if "near" in parts:  # people disagree over which Friday is "next Friday"
            days.append(in_next_week)
    if "unit" not in parts:
        return list(days)
    count = int(number(parts.get("count", "1")))
    length = f"{2 * count} week" if parts["unit"] == "fortnight" else f"{count} {parts['unit']}"
    return [_parse(f"in {length}", day) for day in days]


def _parse(text: str, today: date, order: str = "MDY") -> date | None:
    import dateparser

    # A date with no year is the next such day, and today counts.
    now = datetime.combine(today, time()) - timedelta(seconds=not text.startswith("in "))
    settings = {"PREFER_DATES_FROM": "future", "RELATIVE_BASE": now, "DATE_ORDER": order}
    parsed = dateparser.parse(text, languages=["en"], settings=settings)
    return parsed.date() if parsed else None
