"""What the flight templates of both splits share."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import date, timedelta

from envs.sites.flights import FlightsSite
from envs.sites.flights.airports import places
from envs.sites.flights.bookings import Traveller
from envs.sites.flights.schedule import Flight, find_flights
from envs.tasks.changes import Wanted, added, changed


@dataclass(frozen=True)
class Trip:
    """A search. Goals name no year, so that they never expire: the day is the next such one."""

    origin: str
    destination: str
    month: int
    day: int
    cabin: str = "Economy"
    passengers: int = 1
    postponed: int = 0
    """Days after that day."""

    @property
    def date(self) -> date:
        today = date.today()
        passed = (self.month, self.day) < (today.month, today.day)
        return date(today.year + passed, self.month, self.day) + timedelta(self.postponed)

    def flights(self, least: Callable[[Flight], float] = lambda _: 0) -> list[Flight]:
        """The flights that the search shows, or those that tie for the least of a measure."""
        ends = places()[self.origin], places()[self.destination]
        flights = find_flights(*ends, self.date, self.cabin)
        return [flight for flight in flights if least(flight) == min(map(least, flights))]

    def booked(self, flights: Sequence[Flight] = (), seat: str = Traveller.seat) -> Wanted:
        """A booking of one of the flights, by default any, with the profile's details."""
        flights = flights or self.flights()
        return added(
            "booking",
            origin={flight.origin.code for flight in flights},
            destination={flight.destination.code for flight in flights},
            flight={flight.number for flight in flights},
            date=self.date,
            cabin=self.cabin,
            passengers=self.passengers,
            cancelled=False,
            **asdict(Traveller(seat=seat)),
        )

    def cancelled(self) -> Wanted:
        route = {"origin": self.origin, "destination": self.destination}
        return changed("booking", route, cancelled=True)


HELD_TRIPS = (
    Trip("PDX", "DEN", 2, 11),
    Trip("DEN", "PDX", 2, 15),
    Trip("SEA", "HNL", 4, 6, passengers=2),
    Trip("BOS", "DUB", 7, 19, "Premium Economy"),
    Trip("SFO", "AUS", 10, 8),
)


def hold_trips(site: FlightsSite) -> None:
    for trip in HELD_TRIPS:
        site.bookings.add(trip.flights()[0], trip.passengers, Traveller())
