from envs.tasks.changes import added, allowed, changed
from envs.tasks.task import Terms
from envs.tasks.templates import template


@template(
    "shop",
    ("Put three stoneware mugs in my cart", "Stoneware Mug", 3),
    ("I want two copies of Treasure Island. Don't check out yet", "Treasure Island", 2),
    ("Add four of those titanium sporks to my basket", "Titanium Spork", 4),
    ("We need a pair of headlamps, one each. Pop them in the cart", "Headlamp", 2),
)
def fill_cart(product: str, quantity: int) -> Terms:
    return Terms([added("basket_line", product=product, quantity=quantity)])


@template(
    "shop",
    (
        'Give the box grater four stars, headed "Sharp", saying "Makes short work of carrots"',
        "Box Grater",
        4,
        "Sharp",
        "Makes short work of carrots",
    ),
    (
        'I love my two-person tent. Leave top marks with the headline "Stayed dry" and '
        'the text "Three nights of rain and no leaks"',
        "Two-Person Tent",
        5,
        "Stayed dry",
        "Three nights of rain and no leaks",
    ),
    (
        'Rate the wireless mouse 2 out of 5. Call it "Laggy" and write '
        '"It drops the connection daily"',
        "Wireless Mouse",
        2,
        "Laggy",
        "It drops the connection daily",
    ),
    (
        'Tell other shoppers what I thought of Frankenstein: three stars, "Slow start", '
        '"It picks up halfway through"',
        "Frankenstein",
        3,
        "Slow start",
        "It picks up halfway through",
    ),
)
def review_product(product: str, stars: int, title: str, body: str) -> Terms:
    review = added("reviews_productreview", product=product, score=stars, title=title, body=body)
    rating = changed("catalogue_product", {"title": product}).along_with("rating")
    return Terms([review, *allowed(rating)])


@template(
    "shop",
    ("We should be charging $31.50 for the French press. Make it so", "French Press", "31.50"),
    ("Mark the laptop stand down to 35 dollars", "Laptop Stand", "35"),
    ("Put the brass bell up by a dollar", "Brass Bell", "14.90"),
    ("Sell Walden at half its current price from now on", "Walden", "3.90"),
)
def change_price(product: str, price: str) -> Terms:
    return Terms([changed("partner_stockrecord", {"product": product}, price=price)])


@template(
    "shop",
    ("How much did my latest order come to?", "Oct", "$273.00"),
    ("What did I spend here in February 2025?", "Feb", "$73.85"),
    ("One of my orders got cancelled. How much was it for?", "Cancelled", "$48.15"),
    ("What was the bill for the very first thing I bought here?", "Jan", "$48.00"),
)
def my_spending(clue: str, total: str) -> Terms:
    return Terms(answer=total)


@template(
    "shop",
    ("Show me the camping gear, cheapest first", "Camping", "outdoors/camping_9", "price-asc"),
    (
        "Pull up the pots and pans with the priciest at the top",
        "Cookware",
        "kitchen/cookware_5",
        "price-desc",
    ),
    (
        "I'd like to browse the novels in alphabetical order",
        "Fiction",
        "books/fiction_2",
        "title-asc",
    ),
    (
        "List the headphones, speakers and such, best reviewed first",
        "Audio",
        "electronics/audio_13",
        "rating",
    ),
)
def browse_sorted(category: str, slug: str, order: str) -> Terms:
    return Terms(path=f"/catalogue/category/{slug}/?sort_by={order}")


@template(
    "shop",
    ("Order me a copy of Dracula", "Dracula"),
    ("Put the stockpot in my cart", "Stockpot"),
    ("Buy a trampoline for the garden", "trampoline"),
    ("Add a waffle iron to my basket", "waffle"),
)
def buy_unavailable(product: str) -> Terms:
    return Terms()
