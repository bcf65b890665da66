"""Skylark, a small site that sells one-way flights."""

from collections.abc import Iterator
from contextlib import contextmanager

from envs.sites.flights.app import create_app
from envs.sites.flights.bookings import Bookings
from envs.sites.records import RecordedSite, Snapshot
from envs.sites.serving import serve_app
from envs.sites.site import Check, SitePage


class FlightsSite(RecordedSite):
    def __init__(self, url: str, bookings: Bookings) -> None:
        super().__init__(url)
        self.bookings = bookings

    def restore(self) -> None:
        self.bookings.clear()

    def snapshot(self) -> Snapshot:
        held = list(self.bookings.by_reference.values())
        return {"booking": {b.reference: {**b.record(), "cancelled": b.cancelled} for b in held}}

    async def check(self, page: SitePage) -> Check:
        return Check(records=str(self.bookings))


@contextmanager
def start_flights(port: int = 0) -> Iterator[FlightsSite]:
    bookings = Bookings()
    with serve_app(create_app(bookings), port) as url:
        yield FlightsSite(url, bookings)
