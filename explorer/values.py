"""Plausible values for a form's fields, from their types, limits, options and labels."""

from contextlib import suppress
from datetime import date, timedelta
from random import Random

from faker import Faker

from webagent.forms import NO, YES, Field
from webagent.models.encoder import RELATED, likeness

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
    "country": "country",
    "website": "url",
    "email": "safe_email",
    "id number": "building_number",
    "title or subject": "catch_phrase",
}
DAYS_AROUND = 60
COMMON_BEGINNINGS = "a b c d m l p s t an be ca de ma pa sa to con pro san new"


class Values:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._faker = Faker()
        self._faker.seed_instance(random.random())

    def invent(self, field: Field) -> str:
        """A value other than the field's present one, where there is such a value."""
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
                return str(
                    self._random.randint(
                        low, max(low, min(_whole(field.maximum, low + 4), low + 99))
                    )
                )
            case "email":
                return self._faker.safe_email()
            case "tel":
                return self._faker.numerify("%##-555-01##")
        return self._faker.sentence() if field.multiline else self._text(field.name)

    def beginning(self) -> str:
        """Something to type in order to see what a field suggests."""
        return self._random.choice(COMMON_BEGINNINGS.split())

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
