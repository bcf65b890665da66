"""The traveller and what they have booked."""

import hashlib
import threading
from dataclasses import asdict, dataclass, replace

from envs.sites.flights.schedule import Flight

SEATS = ("No preference", "Window", "Aisle")
REFERENCE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"


@dataclass(frozen=True)
class Traveller:
    """The lead passenger. The defaults are the signed-in profile."""

    first_name: str = "Alex"
    last_name: str = "Morgan"
    email: str = "alex.morgan@example.com"
    phone: str = "415-555-0134"
    seat: str = SEATS[0]


@dataclass(frozen=True)
class Booking:
    reference: str
    flight: Flight
    passengers: int
    traveller: Traveller
    cancelled: bool = False

    @property
    def price(self) -> int:
        return self.flight.fare * self.passengers

    def record(self) -> dict[str, object]:
        flight = self.flight
        return {
            "reference": self.reference,
            "origin": flight.origin.code,
            "destination": flight.destination.code,
            "date": flight.date.isoformat(),
            "cabin": flight.cabin,
            "passengers": self.passengers,
            "flight": flight.number,
            "airline": flight.airline,
            "departs": f"{flight.departs // 60:02}:{flight.departs % 60:02}",
            "stops": flight.stops,
            "price": self.price,
            **asdict(self.traveller),
        }

    def __str__(self) -> str:
        flight = self.flight
        route = f"{flight.origin.code} to {flight.destination.code}"
        return f"{route} on {flight.date}, {flight.cabin}, {count(self.passengers, 'passenger')}"


class Bookings:
    def __init__(self) -> None:
        self.by_reference: dict[str, Booking] = {}
        self._lock = threading.Lock()

    def add(self, flight: Flight, passengers: int, traveller: Traveller) -> Booking:
        with self._lock:
            digest = hashlib.sha256(f"{len(self.by_reference)} {flight.number}".encode()).digest()
            reference = "".join(REFERENCE_LETTERS[byte % 32] for byte in digest[:6])
            booking = Booking(reference, flight, passengers, traveller)
            self.by_reference[reference] = booking
        return booking

    def cancel(self, booking: Booking) -> None:
        self.by_reference[booking.reference] = replace(booking, cancelled=True)

    def clear(self) -> None:
        self.by_reference.clear()

    def active(self) -> list[Booking]:
        return [booking for booking in list(self.by_reference.values()) if not booking.cancelled]

    def __str__(self) -> str:
        if not (active := self.active()):
            return "no bookings"
        return f"{count(len(active), 'booking')}: {'; '.join(map(str, active))}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
