"""Flights and fares. The same search always finds the same ones."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from envs.sites.flights.airports import Place

AIRLINES = {"NV": "Northwind", "KC": "Cascade Air", "MR": "Meridian", "BJ": "Bluejay Airways"}
CABINS = {"Economy": 1.0, "Premium Economy": 1.7, "Business": 3.2, "First": 5.0}
"""Each cabin's fare as a multiple of the lowest."""
MAX_PASSENGERS = 9
FLIGHTS_PER_ROUTE = 6
MINUTES_PER_DAY = 24 * 60


@dataclass(frozen=True)
class Flight:
    number: str
    airline: str
    origin: Place
    destination: Place
    date: date
    departs: int
    """Minutes after local midnight."""
    minutes: int
    stops: int
    cabin: str
    fare: int
    """Dollars for one passenger."""

    @property
    def arrives(self) -> int:
        """Minutes on the destination's clock after midnight of the day of departure."""
        shift = round(60 * (self.destination.utc_offset - self.origin.utc_offset))
        return self.departs + self.minutes + shift

    @property
    def days_later(self) -> int:
        return self.arrives // MINUTES_PER_DAY


SORT_ORDERS: dict[str, Callable[[Flight], float]] = {
    "best": lambda flight: flight.fare / CABINS[flight.cabin] + flight.minutes,
    "cheapest": lambda flight: flight.fare,
    "fastest": lambda flight: flight.minutes,
    "earliest": lambda flight: flight.departs,
}


def find_flights(
    origin: Place, destination: Place, day: date, cabin: str = "Economy"
) -> list[Flight]:
    """A day's flights, best first. Between areas, each pair of airports has its share."""
    routes = [(start, end) for start in origin.airports for end in destination.airports]
    share = max(1, FLIGHTS_PER_ROUTE // len(routes))
    flights = [f for route in routes for f in _flights_on(*route, day, cabin)[:share]]
    return sorted(flights, key=SORT_ORDERS["best"])


def _flights_on(origin: Place, destination: Place, day: date, cabin: str) -> list[Flight]:
    timetable = random.Random(origin.code + destination.code)
    demand = random.Random(f"{origin.code}{destination.code}{day}")
    miles = _miles_between(origin, destination)
    departures = timetable.sample(range(6 * 60, 22 * 60, 35), FLIGHTS_PER_ROUTE)
    numbers = timetable.sample(range(100, 2000), FLIGHTS_PER_ROUTE)
    flights = []
    for index, (departs, number) in enumerate(zip(departures, numbers, strict=True)):
        carrier = timetable.choice(list(AIRLINES))
        stops = index % 2 if miles > 500 else 0
        minutes = 35 + miles / 8.6 + timetable.randrange(25) + stops * timetable.randrange(70, 190)
        fare = (59 + miles * 0.09) * demand.uniform(0.85, 1.45) * (0.8 if stops else 1)
        flights.append(
            Flight(
                number=f"{carrier} {number}",
                airline=AIRLINES[carrier],
                origin=origin,
                destination=destination,
                date=day,
                departs=departs,
                minutes=round(minutes),
                stops=stops,
                cabin=cabin,
                fare=round(fare * CABINS[cabin]),
            )
        )
    return flights


def _miles_between(origin: Place, destination: Place) -> float:
    north1, east1, north2, east2 = map(math.radians, (*origin.position, *destination.position))
    across = math.cos(north1) * math.cos(north2) * math.sin((east2 - east1) / 2) ** 2
    return 7918 * math.asin(math.sqrt(math.sin((north2 - north1) / 2) ** 2 + across))
