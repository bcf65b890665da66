from envs.tasks.changes import added, allowed, changed
from envs.tasks.task import Terms
from envs.tasks.templates import template

HOME, JAMIE = "418 Alder Street", "23 Harbor View Road"


@template(
    "shop",
    ("Buy a moka pot and have it sent to my place in Portland", "Moka Pot", "26.30", HOME),
    ("Send Jamie a fountain pen. The address is saved", "Fountain Pen", "47.00", JAMIE),
    ("Order the weather radio for delivery to my usual address", "Weather Radio", "33.20", HOME),
    ("Get a copy of Little Women shipped to the Astoria address", "Little Women", "9.15", JAMIE),
)
def place_order(product: str, price: str, street: str) -> Terms:
    return Terms(
        [
            added("order_order", street=street, total_incl_tax=price),
            added("order_line", title=product, quantity=1),
            *allowed(
                added("order_shippingaddress"),
                added("order_lineprice"),
                added("order_communicationevent"),
                changed("partner_stockrecord", {"product": product}).along_with("num_allocated"),
                changed("address_useraddress", {"line1": street}).along_with(
                    "num_orders_as_shipping_address"
                ),
            ),
        ]
    )


@template(
    "shop",
    (
        "Save my sister's address for later: Robin Morgan, 77 Cedar Lane, "
        "Boise, ID 83702, United States",
        "Robin Morgan",
        "77 Cedar Lane",
        "Boise",
        "83702",
    ),
    (
        "Remember that I can also get parcels at work, in the US: Alex Morgan, 900 "
        "Market Street, Salem, OR 97301",
        "Alex Morgan",
        "900 Market Street",
        "Salem",
        "97301",
    ),
    (
        "I'll be sending things to Pat Quinn at 5 Mill Road, Burlington, Vermont 05401. "
        "Keep that on my account",
        "Pat Quinn",
        "5 Mill Road",
        "Burlington",
        "05401",
    ),
    (
        "Store 1200 Ocean Drive, Miami, Florida 33139 as a delivery address for Lee Santos",
        "Lee Santos",
        "1200 Ocean Drive",
        "Miami",
        "33139",
    ),
)
def save_address(name: str, street: str, city: str, postcode: str) -> Terms:
    first, last = name.split()
    where = {"line1": street, "line4": city, "postcode": postcode, "country_id": "US"}
    return Terms([added("address_useraddress", first_name=first, last_name=last, **where)])


@template(
    "shop",
    ("Order 100053 went out the door this morning. Record that", "100053", "Processing", "Shipped"),
    (
        "Noah Feldman phoned to call off the order he's still waiting on. Take care of it",
        "100056",
        "Pending",
        "Cancelled",
    ),
    ("The courier says 100047 has arrived. Update our side", "100047", "Shipped", "Delivered"),
    (
        "We've started packing Imani Brooks's newest order, so it "
        "shouldn't show as pending any more",
        "100058",
        "Pending",
        "Processing",
    ),
)
def advance_order(number: str, old: str, new: str) -> Terms:
    return Terms(
        [
            changed("order_order", {"number": number}, status=new),
            added("order_orderstatuschange", old_status=old, new_status=new),
            *allowed(added("order_ordernote", number=number, note_type="System")),
        ]
    )


@template(
    "shop",
    (
        "How many hours do the noise-cancelling headphones last between charges?",
        "Noise-Cancelling Headphones",
        "38",
    ),
    ("How long is Middlemarch, in pages?", "Middlemarch", "880"),
    ("How many pounds can the folding chair take?", "Folding Camp Chair", "300"),
    ("What's the wattage of the gooseneck kettle?", "Gooseneck Kettle", "1200"),
)
def product_detail(product: str, fact: str) -> Terms:
    return Terms(answer=fact)


@template(
    "shop",
    ("A customer is on the phone about order 100010. Who am I talking to?", "100010", "Sofia"),
    ("Whose order is 100025?", "100025", "Noah"),
    ("Find the name of the shopper behind 100030", "100030", "Grace"),
    ("Who bought what's in order number 100040?", "100040", "Tomas"),
)
def customer_of_order(number: str, first_name: str) -> Terms:
    customers = "Alex Priya Tomas Mei Daniel Sofia Omar Grace Noah Hana Lucas Imani"
    return Terms(answer=first_name, rivals=customers.split())


@template(
    "shop",
    ("In my account, open the order I placed in June 2025", "Jun", "100035"),
    (
        "Show me, as a customer, the purchase of mine that's on its way right now",
        "Shipped",
        "100043",
    ),
    ("From my own order history, pull up the one they're still processing", "Processing", "100051"),
    ("Take me to the details of my April 2025 purchase, under my account", "Apr", "100019"),
)
def open_my_order(clue: str, number: str) -> Terms:
    return Terms(path=f"/accounts/orders/{number}/")
