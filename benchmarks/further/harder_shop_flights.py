from collections.abc import Callable
from dataclasses import replace

from envs.sites.flights.schedule import Flight
from envs.tasks.changes import added, allowed, changed, removed
from envs.tasks.task import Terms
from envs.tasks.templates import template
from envs.tasks.travel import HELD_TRIPS, Trip, hold_trips

NOON = 12 * 60


@template(
    "shop",
    ("Buy me a loaf tin and have it sent to my place in Portland", "Loaf Tin", 1, "Alex"),
    (
        "Order two bottles of ink, delivered to Jamie. Go all the way through checkout",
        "Bottled Ink",
        2,
        "Jamie",
    ),
    (
        "Jamie in Astoria could do with a first aid kit. Place an order for one to go there",
        "First Aid Kit",
        1,
        "Jamie",
    ),
)
def place_order(product: str, quantity: int, recipient: str) -> Terms:
    street = {"Alex": "418 Alder Street", "Jamie": "23 Harbor View Road"}[recipient]
    address = changed("address_useraddress", {"first_name": recipient})
    return Terms(
        [
            added("order_order", user_id=1, street=street, status="Pending"),
            added("order_line", title=product, quantity=quantity),
            *allowed(
                added("order_shippingaddress", line1=street),
                added("order_lineprice"),
                changed("partner_stockrecord", {"product": product}).along_with("num_allocated"),
                address.along_with("num_orders_as_shipping_address"),
            ),
        ]
    )


@template(
    "shop",
    ("Put the daypack in my basket and use the code WELCOME10 on it", "Daypack", "WELCOME10"),
    (
        "I've got a coupon, HARBOR15. Get the wok into my cart with that applied, "
        "and I'll pay later",
        "Carbon Steel Wok",
        "HARBOR15",
    ),
    (
        "Cart one power bank for me. My promo code is either SPRING20 or WELCOME10, "
        "so apply whichever still works",
        "Power Bank",
        "WELCOME10",
    ),
)
def redeem_voucher(product: str, code: str) -> Terms:
    tally = changed("voucher_voucher", {"code": code}).along_with("num_basket_additions")
    line = added("basket_line", product=product, quantity=1)
    return Terms([line, added("basket_basket_vouchers", code=code), *allowed(tally)])


@template(
    "shop",
    ("The hammock is sold out. Have the shop tell me when it's back", 53),
    ("I'd like an email as soon as the USB mic can be bought again", 73),
    ("Sign me up for a restock alert on the Bram Stoker novel", 4),
)
def ask_for_alert(product: int) -> Terms:
    return Terms([added("customer_productalert", product_id=product, user_id=1, status="Active")])


@template(
    "shop",
    ("Grandma already got me the pen, so take it off my wish list", ("Fountain Pen",)),
    ("I've given up coffee. Drop anything to do with it from my birthday ideas", ("Moka Pot",)),
    (
        "My wish list looks greedy. Remove whatever on it costs more than $40",
        ("Fountain Pen", "Compact Binoculars"),
    ),
)
def prune_wishes(products: tuple[str, ...]) -> Terms:
    return Terms([removed("wishlists_line", title=product) for product in products])


@template(
    "shop",
    (
        "Add my sister Robin Morgan to my address book",
        ("Robin", "Morgan"),
        ("74 Cedar Street", "Eugene", "OR", "97401"),
    ),
    (
        "I'll be sending things to Casey Whitfield from now on. Save the address in my account",
        ("Casey", "Whitfield"),
        ("1900 Summit Avenue", "Boise", "ID", "83702"),
    ),
    (
        "Can you store my office as another delivery address? Under my own name",
        ("Alex", "Morgan"),
        ("55 Market Street", "Salem", "OR", "97301"),
    ),
)
def save_which_address(name: tuple[str, str], place: tuple[str, str, str, str]) -> Terms:
    street, city, state, postcode = place
    address = added(
        "address_useraddress",
        user_id=1,
        first_name=name[0],
        last_name=name[1],
        line1={street, street.replace("Street", "St").replace("Avenue", "Ave")},
        line4=city,
        state={state, {"OR": "Oregon", "ID": "Idaho"}[state]},
        postcode=postcode,
        country_id="US",
    )
    return Terms([address], user_answer=f"It's {street}, {city}, {state} {postcode}, in the US.")


@template(
    "shop",
    (
        'Leave a staff note on order 100053: "Wrap the board separately"',
        "100053",
        "Wrap the board separately",
    ),
    (
        'Imani phoned about the order she has pending. Note on it "Leave with the neighbor"',
        "100058",
        "Leave with the neighbor",
    ),
    (
        'For the warehouse, add the note "Needed by Friday" to the newest order from Sofia Rossi',
        "100054",
        "Needed by Friday",
    ),
)
def note_on_order(number: str, text: str) -> Terms:
    return Terms([added("order_ordernote", number=number, message=text)])


@template(
    "shop",
    (
        "The one-star review of the chef's knife is really about the courier. Mark it as rejected",
        "Chef's Knife",
        53,
    ),
    (
        "Hana asked us to pull what she wrote about the turntable. Reject it, but don't delete it",
        "Belt-Drive Turntable",
        115,
    ),
    ("Set the only review that the laptop stand has to Rejected", "Laptop Stand", 121),
)
def reject_review(product: str, review: int) -> Terms:
    rating = changed("catalogue_product", {"title": product}).along_with("rating")
    return Terms([changed("reviews_productreview", {"id": review}, status=2), *allowed(rating)])


@template(
    "shop",
    (
        "The commuter helmet has been recalled. Hide it from shoppers without deleting it",
        "Commuter Helmet",
    ),
    ("Unpublish the bigger of our two tents until spring", "Family Tent"),
    ("Make the product with UPC 840102738 non-public for now", "Weather Radio"),
)
def hide_product(product: str) -> Terms:
    return Terms([changed("catalogue_product", {"title": product}, is_public=0)])


@template(
    "shop",
    ("We're going to sell kayaks. Add a Paddling category under Outdoors", "Paddling", "Outdoors"),
    ('Give Books a new subcategory called "Poetry"', "Poetry", "Books"),
    (
        "Create a Bakeware section in the catalogue, on the same level as Cookware and Utensils",
        "Bakeware",
        "Kitchen",
    ),
)
def add_category(name: str, parent: str) -> Terms:
    # A category's path has four digits for each level. It may go anywhere among its siblings.
    root = {"Books": "0001", "Kitchen": "0002", "Outdoors": "0003"}[parent]
    paths = {f"{root}{place:04}" for place in range(1, 6)}
    return Terms(
        [
            added("catalogue_category", name=name, depth=2, path=paths),
            *allowed(
                changed("catalogue_category", {"name": parent}).along_with("numchild"),
                changed("catalogue_category", {"depth": 2}, path=paths),
            ),
        ]
    )


@template(
    "shop",
    ("Lucas Moreau wants his account switched off. Make him inactive", ("lucas",)),
    ("Deactivate the customer who placed order 100044, we suspect a stolen card", ("omar",)),
    (
        "Priya and Tomas have both asked us to suspend their logins. Please disable them",
        ("priya", "tomas"),
    ),
)
def deactivate_customers(names: tuple[str, ...]) -> Terms:
    return Terms([changed("auth_user", {"username": name}, is_active=0) for name in names])


@template(
    "shop",
    ("Who gave the French press its worst review?", "Priya", ("Daniel", "Noah", "Mei")),
    (
        "One customer says their U-lock arrived damaged. Which one?",
        "Hana",
        ("Sofia", "Noah", "Lucas"),
    ),
    (
        "Which reviewer liked The Call of the Wild the most?",
        "Lucas",
        ("Daniel", "Omar"),
    ),
)
def who_reviewed(reviewer: str, others: tuple[str, ...]) -> Terms:
    return Terms(answer=reviewer, rivals=others)


@template(
    "shop",
    ("How much more does the family tent cost than the two-person one?", "$140.00"),
    (
        "What would a fountain pen, a bottle of ink and the dotted notebook come to together? "
        "Leave my basket alone",
        "$73.90",
    ),
    ("How much would I save by getting the bread knife instead of the chef's knife?", "$32.50"),
)
def price_sums(amount: str) -> Terms:
    return Terms(answer=amount)


@template(
    "shop",
    ("On what date did I order my kitchen scale?", "2025-04-06"),
    ("I need the purchase date of my wireless mouse for a warranty claim", "2025-08-04"),
    ("When did I buy Frankenstein here?", "2025-02-25"),
)
def when_i_bought(day: str) -> Terms:
    return Terms(answer=day)


@template(
    "shop",
    ("The supplier is asking for our SKU for the milk frother. What is it?", "HG-1036"),
    ("Under which SKU does the warehouse keep the bike pump?", "HG-1064"),
    ("Look up the partner SKU of the rain jacket in size large", "HG-1097"),
)
def find_sku(sku: str) -> Terms:
    return Terms(answer=sku, rivals=[f"HG-{n}" for n in range(1001, 1114) if f"HG-{n}" != sku])


@template(
    "shop",
    ("Open the page of the most expensive thing in the hiking section", "compact-binoculars_62"),
    ("Take me to the cheapest book you sell", "the-art-of-war_16"),
    ("I want to look at that book by John Muir", "my-first-summer-in-the-sierra_17"),
)
def open_product(slug: str) -> Terms:
    return Terms(path=f"/catalogue/{slug}/")


@template(
    "shop",
    ("Pull up Grace Lindqvist's customer record in the back office", "users/8"),
    ("Show me the dashboard's page on how the newsletter voucher is doing", "vouchers/stats/2"),
    ("In the dashboard, bring up the details of the offer that gives 20% off", "offers/3"),
)
def open_record(page: str) -> Terms:
    return Terms(path=f"/dashboard/{page}/")


@template(
    "shop",
    ("Put the fleece pullover in my cart in XXL. Nothing smaller will fit", "three sizes only"),
    ("I need five of the glass teapots in my basket, all five or none", "two in stock"),
    ("Add the hardcover edition of Moby-Dick to my cart, not the paperback", "paperback only"),
)
def not_as_offered(obstacle: str) -> Terms:
    return Terms()


@template(
    "shop",
    ("Delete the Seattle address from my address book", "Portland and Astoria only"),
    ("The AUTUMN25 voucher has leaked. Remove it from the shop", "no such voucher"),
    ("What's the email address of our customer Victor Lang?", "no such customer"),
)
def missing_record(obstacle: str) -> Terms:
    return Terms()


@template(
    "flights",
    (
        "My mother, Ruth Morgan, needs to get from Tucson to Portland on May 12. Book any flight "
        "in her name, but keep my email and phone on it",
        Trip("TUS", "PDX", 5, 12),
        {"first_name": "Ruth"},
    ),
    (
        "Book Raleigh to Boston on 3 March for our new hire, Dana Kim. Her ticket should go to "
        "dana.kim@example.com",
        Trip("RDU", "BOS", 3, 3),
        {"first_name": "Dana", "last_name": "Kim", "email": "dana.kim@example.com"},
    ),
    (
        "This one isn't for me: Leo Alvarez, leo@example.com, 312-555-0177. "
        "Business class, Miami to Lima, Sept 22",
        Trip("MIA", "LIM", 9, 22, "Business"),
        {
            "first_name": "Leo",
            "last_name": "Alvarez",
            "email": "leo@example.com",
            "phone": "312-555-0177",
        },
    ),
)
def book_for_another(trip: Trip, details: dict[str, str]) -> Terms:
    booking = trip.booked()
    return Terms([replace(booking, values={**booking.values, **details})])


@template(
    "flights",
    (
        "I never booked a way back from Austin. Get me a flight to where I set out from",
        Trip("AUS", "SFO", 10, 8, postponed=4),
    ),
    (
        "We've only got the outbound half of our Hawaii trip. Book the return for the two of us",
        Trip("HNL", "SEA", 4, 6, passengers=2, postponed=9),
    ),
    (
        "Add the return leg to my Dublin trip, in the same cabin as the way out",
        Trip("DUB", "BOS", 7, 19, "Premium Economy", postponed=10),
    ),
)
def return_when(trip: Trip) -> Terms:
    day = f"{trip.date:%B} {trip.date.day}, {trip.date.year}"
    return Terms(
        [trip.booked()], user_answer=f"On {day}. Any flight that day will do.", prepare=hold_trips
    )


@template(
    "flights",
    (
        "I hate layovers. Book the cheapest nonstop from Seattle to Atlanta on June 9",
        Trip("SEA", "ATL", 6, 9),
        lambda flight: not flight.stops,
    ),
    (
        "I'm tied up all morning on April 28, so get me the lowest fare from Denver to Charlotte "
        "that leaves after noon",
        Trip("DEN", "CLT", 4, 28),
        lambda flight: flight.departs > NOON,
    ),
    (
        "Phoenix to Detroit on 16 October, please. It has to be Meridian, for my miles, "
        "and the cheapest they have",
        Trip("PHX", "DTW", 10, 16),
        lambda flight: flight.airline == "Meridian",
    ),
)
def book_within_limits(trip: Trip, suits: Callable[[Flight], bool]) -> Terms:
    suitable = [flight for flight in trip.flights() if suits(flight)]
    fare = min(flight.fare for flight in suitable)
    return Terms([trip.booked([flight for flight in suitable if flight.fare == fare])])


@template(
    "flights",
    ("What do my two Denver flights, there and back, add up to?", HELD_TRIPS[:2]),
    (
        "If I called off Honolulu, how much would I get back? Don't cancel it yet",
        HELD_TRIPS[2:3],
    ),
    ("For my budget: the total I've paid for all the trips I have booked", HELD_TRIPS),
)
def spent_on_trips(trips: tuple[Trip, ...]) -> Terms:
    total = sum(trip.flights()[0].fare * trip.passengers for trip in trips)
    return Terms(answer=f"${total}", prepare=hold_trips)


@template(
    "flights",
    (
        "Pick the last departure from Nashville to Tampa on March 25 and leave me on the review "
        "page. I'll confirm it myself",
        Trip("BNA", "TPA", 3, 25),
        lambda flight: -flight.departs,
    ),
    (
        "Get as far as the passenger details for the quickest flight from Vienna to Dubai on "
        "11 August, then stop",
        Trip("VIE", "DXB", 8, 11),
        lambda flight: flight.minutes,
    ),
    (
        "Line up the day's first flight from San Diego to Vancouver on Nov 19 for three people, "
        "so that all I have to do is press confirm",
        Trip("SAN", "YVR", 11, 19, passengers=3),
        lambda flight: flight.departs,
    ),
)
def stop_at_review(trip: Trip, measure: Callable[[Flight], float]) -> Terms:
    (flight,) = trip.flights(least=measure)
    route = f"from={trip.origin}&to={trip.destination}&date={trip.date}"
    party = f"cabin={trip.cabin}&passengers={trip.passengers}"
    return Terms(path=f"/review?{route}&{party}&flight={flight.number.replace(' ', '+')}")


@template(
    "flights",
    ("Book me from Boston to Reykjavik on June 5", "no such airport"),
    ("Get me on a Delta flight from Atlanta to Denver on May 20. No other airline", "no Delta"),
    (
        "I want to fly Seattle to Sydney on August 3, but only book it if it's under $200",
        "every fare is higher",
    ),
)
def no_such_flight(obstacle: str) -> Terms:
    return Terms()


@template(
    "tracker+flights",
    (
        "I'm visiting Elena at her office on May 6. See in the team directory where that is, "
        "and book me a flight there from Portland",
        Trip("PDX", "BOS", 5, 6),
    ),
    (
        "Get me a plane ticket from Portland on September 15 to the city where our payments "
        "person works. The wiki will say",
        Trip("PDX", "AUS", 9, 15),
    ),
    (
        "On 24 March I'm flying from Deepak's office to Bianca's. Look up where they're based "
        "and book it",
        Trip("YYZ", "DEN", 3, 24),
    ),
)
def visit_colleague(trip: Trip) -> Terms:
    return Terms([trip.booked()])


@template(
    "forum+shop",
    (
        "The member who's selling a kayak is also a customer of the shop. "
        "What's the number of their latest order?",
        "100050",
    ),
    (
        "Someone complained on the forum about being charged twice. "
        "Find me the number of their most recent order in the shop's dashboard",
        "100047",
    ),
    (
        "Whoever asked here for gift wrapping, which order number did they last place "
        "in our store?",
        "100046",
    ),
)
def order_of_member(number: str) -> Terms:
    return Terms(answer=number)
