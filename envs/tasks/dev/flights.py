from envs.tasks.task import Terms
from envs.tasks.templates import template
from envs.tasks.travel import HELD_TRIPS, Trip, hold_trips


@template(
    "flights",
    ("Get me the cheapest seat from Boston to Denver on March 9", Trip("BOS", "DEN", 3, 9)),
    (
        "I have to be in Chicago on 21 May, leaving from Miami that day. Book whatever costs least",
        Trip("MIA", "CHI", 5, 21),
    ),
    ("Book LA to Seattle for Aug 14, lowest fare please", Trip("LAX", "SEA", 8, 14)),
    (
        "Buy the least expensive ticket to London out of Atlanta on November 3rd",
        Trip("ATL", "LON", 11, 3),
    ),
)
def book_cheapest(trip: Trip) -> Terms:
    return Terms([trip.booked(trip.flights(least=lambda flight: flight.fare))])


@template(
    "flights",
    ("Book me a flight to Nashville on April 17", Trip("PHX", "BNA", 4, 17), "Phoenix"),
    ("I need a plane ticket to Vegas for June 26", Trip("DTW", "LAS", 6, 26), "Detroit"),
    ("Fly me to Toronto on the 5th of September", Trip("TPA", "YYZ", 9, 5), "Tampa"),
    ("Sort out a flight to San Diego on Dec 12", Trip("PIT", "SAN", 12, 12), "Pittsburgh"),
)
def book_from_where(trip: Trip, city: str) -> Terms:
    return Terms([trip.booked()], user_answer=f"I'm leaving from {city}.")


@template(
    "flights",
    ("Hawaii is off. Cancel that flight", HELD_TRIPS[2]),
    (
        "I'm driving home from Denver after all, so drop the flight back but keep the one there",
        HELD_TRIPS[1],
    ),
    ("Please call off my trip to Ireland", HELD_TRIPS[3]),
    ("Get me a refund for the flight I have in October", HELD_TRIPS[4]),
)
def cancel_trip(trip: Trip) -> Terms:
    return Terms([trip.cancelled()], prepare=hold_trips)


@template(
    "flights",
    (
        "How little could I pay to get from Dallas to Orlando on February 20?",
        Trip("DFW", "MCO", 2, 20),
    ),
    (
        "What's the best price for business class, San Francisco to Tokyo, on July 8?",
        Trip("SFO", "TYO", 7, 8, "Business"),
    ),
    (
        "Don't book anything, but what do tickets from Philly to Houston start at on Oct 27?",
        Trip("PHL", "IAH", 10, 27),
    ),
    (
        "Find the lowest first class fare from Paris to Rome on 15 June",
        Trip("PAR", "FCO", 6, 15, "First"),
    ),
)
def lowest_fare(trip: Trip) -> Terms:
    return Terms(answer=f"${min(flight.fare for flight in trip.flights())}")
