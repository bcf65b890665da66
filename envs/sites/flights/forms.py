"""Reading the site's two forms. Each fault is a message for the field that has it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date, timedelta

from envs.sites.flights.airports import Place, resolve
from envs.sites.flights.bookings import SEATS, Traveller
from envs.sites.flights.schedule import CABINS, MAX_PASSENGERS

DEFAULT_NOTICE = timedelta(weeks=2)
MAX_FIELD_LENGTH = 80


class FormErrors(Exception):
    def __init__(self, messages: dict[str, str]) -> None:
        self.messages = messages


@dataclass(frozen=True)
class Search:
    origin: Place
    destination: Place
    date: date
    cabin: str
    passengers: int

    def query(self, **changes: str) -> dict[str, str]:
        return {
            "from": self.origin.code,
            "to": self.destination.code,
            "date": self.date.isoformat(),
            "cabin": self.cabin,
            "passengers": str(self.passengers),
        } | changes


def search_fields(given: Mapping[str, str]) -> dict[str, str]:
    """What the search form shows: the values given, else its defaults."""
    day = date.today() + DEFAULT_NOTICE
    defaults = {"from": "", "to": "", "date": str(day), "cabin": "Economy", "passengers": "1"}
    return {name: given.get(name, value)[:MAX_FIELD_LENGTH] for name, value in defaults.items()}


def read_search(given: Mapping[str, str]) -> Search:
    form = search_fields(given)
    errors = {}
    origin, destination = resolve(form["from"]), resolve(form["to"])
    for name, place in ("from", origin), ("to", destination):
        if not form[name].strip():
            errors[name] = f"Enter the city or airport you are flying {name}."
        elif place is None:
            errors[name] = f"We couldn’t find “{form[name]}”. Choose an airport from the list."
    if origin and destination and set(origin.airports) & set(destination.airports):
        errors["to"] = "Your destination must be different from your origin."
    try:
        if (day := date.fromisoformat(form["date"])) < date.today():
            errors["date"] = "The departure date can’t be in the past."
    except ValueError:
        errors["date"] = "Enter a valid departure date."
    if form["cabin"] not in CABINS:
        errors["cabin"] = "Choose a cabin from the list."
    if form["passengers"] not in map(str, range(1, MAX_PASSENGERS + 1)):
        errors["passengers"] = f"You can book for 1 to {MAX_PASSENGERS} passengers."
    if errors or not (origin and destination):
        raise FormErrors(errors)
    return Search(origin, destination, day, form["cabin"], int(form["passengers"]))


def read_traveller(given: Mapping[str, str]) -> Traveller:
    traveller = Traveller(
        *(given.get(field.name, "").strip()[:MAX_FIELD_LENGTH] for field in fields(Traveller))
    )
    errors = {}
    if not traveller.first_name:
        errors["first_name"] = "Enter the passenger’s first name."
    if not traveller.last_name:
        errors["last_name"] = "Enter the passenger’s last name."
    if not re.fullmatch(r"[^@\s]+@[^@\s]+\.\w+", traveller.email):
        errors["email"] = "Enter a valid email address."
    if not re.fullmatch(r"\+?[\d ().-]{7,}", traveller.phone):
        errors["phone"] = "Enter a valid phone number."
    if traveller.seat not in SEATS:
        errors["seat"] = "Choose a seat preference from the list."
    if errors:
        raise FormErrors(errors)
    return traveller
