from dataclasses import replace

from envs.sites.flights.schedule import AIRLINES
from envs.tasks.task import Terms
from envs.tasks.templates import template
from envs.tasks.travel import HELD_TRIPS, Trip, hold_trips


@template(
    "flights",
    (
        "Two of us are going from Charlotte to Cancun on March 27. Take the first "
        "departure of the day in business, and I'd like a window",
        Trip("CLT", "CUN", 3, 27, "Business", 2),
        "Window",
    ),
    (
        "Book the earliest flight out of Minneapolis to DC on Sept 18 for three people, "
        "coach, with me on the aisle",
        Trip("MSP", "WAS", 9, 18, "Economy", 3),
        "Aisle",
    ),
    (
        "First class for four, Denver to Honolulu, December 21, leaving as early as "
        "possible. Put me by the window",
        Trip("DEN", "HNL", 12, 21, "First", 4),
        "Window",
    ),
    (
        "My partner and I want premium economy to Madrid from Boston on 2 May, on "
        "whichever plane leaves first. Aisle for me",
        Trip("BOS", "MAD", 5, 2, "Premium Economy", 2),
        "Aisle",
    ),
)
def book_for_party(trip: Trip, seat: str) -> Terms:
    return Terms([trip.booked(trip.flights(least=lambda flight: flight.departs), seat)])


@template(
    "flights",
    ("Move my Austin flight to October 10. Cancel and rebook if you have to", HELD_TRIPS[4], 2),
    (
        "I need to head out to Denver a day later than booked. Swap that ticket for a new one",
        HELD_TRIPS[0],
        1,
    ),
    ("Replace our Honolulu booking with the same trip a week later", HELD_TRIPS[2], 7),
    (
        "Rebook Dublin for July 22 in the same cabin, and get rid of the old ticket",
        HELD_TRIPS[3],
        3,
    ),
)
def move_trip(trip: Trip, days: int) -> Terms:
    return Terms([trip.cancelled(), replace(trip, postponed=days).booked()], prepare=hold_trips)


@template(
    "flights",
    (
        "Which airline gets from Seattle to Miami in the least time on April 4?",
        Trip("SEA", "MIA", 4, 4),
    ),
    (
        "Who runs the quickest flight between Amsterdam and Singapore on 9 August, "
        "starting in Amsterdam?",
        Trip("AMS", "SIN", 8, 9),
    ),
    (
        "On Jan 23, which carrier has the shortest journey from Salt Lake City to Baltimore?",
        Trip("SLC", "BWI", 1, 23),
    ),
    (
        "I hate long flights. Whose is the shortest to Sydney from Vancouver on November 30?",
        Trip("YVR", "SYD", 11, 30),
    ),
)
def quickest_airline(trip: Trip) -> Terms:
    (quickest,) = trip.flights(least=lambda flight: flight.minutes)
    short_names = [name.split()[0] for name in AIRLINES.values()]
    return Terms(answer=quickest.airline.split()[0], rivals=short_names)


@template(
    "flights",
    ("Book me from Denver to Reykjavik on June 3", Trip("DEN", "Reykjavik", 6, 3)),
    ("I need a ticket to Nairobi from Boston on 14 October", Trip("BOS", "Nairobi", 10, 14)),
    ("Get me on a plane from Kathmandu to Delhi on March 2", Trip("Kathmandu", "DEL", 3, 2)),
    ("Reserve a seat from Miami to Havana for July 11", Trip("MIA", "Havana", 7, 11)),
)
def unserved_city(trip: Trip) -> Terms:
    return Terms()
