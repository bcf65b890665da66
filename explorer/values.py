"""Plausible values for fields, from their types, limits, options, labels and the site's words."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from random import Random

from faker import Faker

from envs import Observation
from webagent.forms import NO, YES, Field
from webagent.models.encoder import RELATED, SYNONYM, likeness
from webagent.routines.labelled import QUERIES

PROVIDER_BY_MEANING = {
    "full name": "name",
    "person's name": "name",
    "your name": "name",
    "first name": "first_name",
    "last name": "last_name",
    "username": "user_name",
    "company": "company",
    "street address": "street_address",
    "city": "city",
    "postal code": "postcode",
    "zip code": "postcode",
    "state or county": "state_abbr",
    "phone number": "basic_phone_number",
    "code": "ean8",
    "country": "country",
    "first line of address": "street_address",
    "website": "url",
    "email": "safe_email",
    "id number": "building_number",
    "title or subject": "catch_phrase",
    "summary": "catch_phrase",
    "reason or comment": "sentence",
    "owner or author": "user_name",
}
AMOUNTS = ("price", "amount", "quantity", "number of items", "cost")
DATES = ("date", "start date", "end date", "due date")
LIMIT = re.compile(
    r"\b(?:(?P<least>at least|minimum of|greater than or equal to)|at most|no more than|maximum of"
    r"|less than or equal to)\s(?P<bound>\d+)(?P<length>\scharacters)?"
)
AMOUNT = re.compile(r"\d{1,12}(?:\.\d+)?")
SHOWN_CODE = re.compile(r"\b[Cc]ode\W{1,3}([A-Z][A-Z\d-]{3,})\b")
LONGEST_VALUE = 1000
DAYS_AROUND = 60
COMMON_BEGINNINGS = "a b c d m l p s t an be ca de ma pa sa to con pro san new"


def asks_only_for_code(fields: Sequence[str]) -> bool:
    """Such a form redeems a code, so an invented one will not do."""
    return len(fields) == 1 and bool(re.search(r"\bcode\b", fields[0], re.IGNORECASE))


class Values:
    def __init__(self, random: Random, codes: Sequence[str] = ()) -> None:
        self._codes = codes
        self._random = random
        self._faker = Faker()
        self._faker.seed_instance(random.random())
        self._limits: list[re.Match[str]] = []

    def heed(self, complaint: str) -> None:
        """Keep to the limits that a validation message states."""
        self._limits += LIMIT.finditer(complaint.lower())

    def invent(self, field: Field, seen: Observation | None = None) -> str:
        """A value other than the field's present one, where there is such a value."""
        value = self._invent(field, seen)
        for limit in self._limits:
            bound = int(limit["bound"])
            if limit["length"] and field.kind == "text" and limit["least"]:
                while len(value) < min(bound, LONGEST_VALUE):
                    value += f" {self._faker.word()}"
            elif limit["length"] and field.kind == "text":
                value = value[:bound].strip()
            elif value.isdigit() and not limit["length"]:
                value = str((max if limit["least"] else min)(int(value), bound))
        return value

    def _invent(self, field: Field, seen: Observation | None) -> str:
        if field.kind in ("text", "number") and AMOUNT.fullmatch(field.value):
            return self._near(field)
        match field.kind:
            case "choice":
                others = [option for option in field.options if option != field.value]
                return self._random.choice(others) if others else field.value
            case "toggle":
                return YES if field.value == NO else NO
            case "date":
                return self._date(field).isoformat()
            case "time":
                return field.minimum or f"{self._random.randint(9, 17):02}:00"
            case "number":
                low = _whole(field.minimum, 1)
                high = max(low, min(_whole(field.maximum, low + 4), low + 99))
                return str(self._random.randint(low, high))
            case "email":
                return self._faker.safe_email()
            case "tel":
                return self._faker.numerify("%##-555-01##")
        if self._codes and asks_only_for_code([field.name]):
            return self._random.choice(self._codes)
        if field.multiline:
            return self._faker.sentence()
        named = (
            [e.name for e in seen.elements if e.role == "link" and e.name[:1].isupper()]
            if seen
            else []
        )
        words = re.findall(r"\b[^\W\d]{5,}\b", " ".join(named[len(named) // 3 :]))
        if words and likeness(field.name, QUERIES) >= SYNONYM:
            return str(self._random.choice(words)).lower()
        if likeness(field.name, AMOUNTS) >= SYNONYM:
            return str(self._random.randint(2, 40))
        if likeness(field.name, DATES) >= SYNONYM:
            return self._date(field).isoformat()
        return self._text(field.name)

    def beginning(self) -> str:
        """Something to type in order to see what a field suggests."""
        return self._random.choice(COMMON_BEGINNINGS.split())

    def _near(self, field: Field) -> str:
        """Another number of the same form, a little larger if the field allows."""
        decimals = len(field.value.partition(".")[2])
        present = float(field.value)
        other = present + self._random.randint(1, 3)
        if field.maximum and other > _whole(field.maximum, 0):
            other = _whole(field.maximum, 0) - (present >= _whole(field.maximum, 0))
        return f"{other:.{decimals}f}"

    def _text(self, label: str) -> str:
        meaning = max(PROVIDER_BY_MEANING, key=lambda each: likeness(label, [each]))
        known = likeness(label, [meaning]) >= RELATED
        return str(self._faker.format(PROVIDER_BY_MEANING[meaning] if known else "word"))

    def _date(self, field: Field) -> date:
        first, last = date.today() + timedelta(1), date.max
        if likeness(field.name, ["date of birth"]) > 0.7:
            first = self._faker.date_of_birth(minimum_age=20, maximum_age=70)
        with suppress(ValueError):
            first = max(first, date.fromisoformat(field.minimum))
        with suppress(ValueError):
            last = date.fromisoformat(field.maximum)
        offset = timedelta(self._random.randrange(DAYS_AROUND))
        return min(first + offset, last) if first <= last else last - offset


def _whole(limit: str, default: int) -> int:
    with suppress(ValueError, OverflowError):
        return int(float(limit))
    return default
