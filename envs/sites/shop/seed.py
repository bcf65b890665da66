"""Fills the shop: a catalogue, customers with their orders and reviews, and some promotions."""

import csv
import random
import textwrap
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from shutil import copy
from typing import Any

import oscar
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.management import call_command
from oscar.apps.address.models import Country, UserAddress
from oscar.apps.basket.models import Basket
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.apps.catalogue.models import Product, ProductClass
from oscar.apps.checkout.calculators import OrderTotalCalculator
from oscar.apps.offer.models import Benefit, Condition, ConditionalOffer, Range
from oscar.apps.order.models import ShippingAddress
from oscar.apps.order.utils import OrderCreator
from oscar.apps.partner.models import Partner
from oscar.apps.partner.strategy import Default
from oscar.apps.shipping.methods import Free
from oscar.apps.voucher.models import Voucher
from oscar.core.thumbnails import get_thumbnailer
from PIL import Image, ImageDraw, ImageFont

from envs.sites.django_site import PASSWORD

OPENING_DAY = datetime(2025, 1, 6, 9, 30, tzinfo=UTC)
ORDERS = 60
SIZES = ("Small", "Medium", "Large")
REVIEWS = (
    (5, "Could not be happier", "Exactly as described, and it arrived two days early."),
    (5, "Worth every cent", "I have since bought a second one as a present."),
    (4, "Very good", "Good quality for the price. The packaging was excessive."),
    (4, "Would buy again", "No complaints after three months."),
    (3, "It will do", "Neither better nor worse than the one it replaced."),
    (2, "Expected more", "It looks better in the picture than in the hand."),
    (1, "Arrived damaged", "The box was crushed and so was what was in it."),
)
COLOURS = ("#31587a", "#a3502f", "#3f6b4a", "#5b4a7d", "#8a6a1f", "#7d3550", "#2f6f73")


def seed() -> None:
    chance = random.Random(7)
    call_command("oscar_populate_countries", "--no-shipping", verbosity=0)
    Country.objects.filter(pk__in=["US", "CA"]).update(is_shipping_country=True)
    customers = [_add_customer(row) for row in _rows("customers.csv")]
    supplier = Partner.objects.create(name="Harbor Warehouse")
    products = [_add_product(row, supplier) for row in _rows("products.csv")]
    Product.objects.update(date_created=OPENING_DAY)
    _add_reviews(products, customers[1:], chance)
    _add_orders(customers, chance)
    _add_voucher("Welcome discount", "WELCOME10", 10, until=2099)
    _add_voucher("Newsletter readers", "HARBOR15", 15, until=2099)
    _add_voucher("Spring sale", "SPRING20", 20, until=2025)
    _furnish_account(customers[0])
    copy(Path(oscar.__file__).parent / "static/oscar/img/image_not_found.jpg", settings.MEDIA_ROOT)


def _rows(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _add_customer(row: dict[str, str]) -> Any:
    first, last = row["first_name"], row["last_name"]
    email = f"{first}.{last}@example.com".lower()
    user = User.objects.create_user(
        first.lower(), email, PASSWORD, first_name=first, last_name=last, date_joined=OPENING_DAY
    )
    UserAddress.objects.create(user=user, country_id="US", is_default_for_shipping=True, **row)
    return user


def _add_product(row: dict[str, str], supplier: Any) -> Any:
    department = row["category"].split(" > ")[0]
    kind, _ = ProductClass.objects.get_or_create(name=department)
    sized = department == "Clothing"
    product = Product.objects.create(
        product_class=kind,
        title=row["title"],
        description=f"<p>{row['description']}</p>",
        structure=Product.PARENT if sized else Product.STANDALONE,
    )
    category = create_from_breadcrumbs(row["category"])
    product.categories.add(category)
    picture = _picture(product.title, COLOURS[category.pk % len(COLOURS)])
    image = product.images.create(original=ContentFile(picture, f"{product.slug}.jpg"))
    get_thumbnailer().generate_thumbnail(image.original, size="x155", upscale=False)
    variants = [
        product.children.create(title=f"{product.title} ({size})", structure=Product.CHILD)
        for size in (SIZES if sized else ())
    ]
    for item in variants or [product]:
        item.upc = f"{840100000 + item.pk * 37}"
        item.save()
        item.stockrecords.create(
            partner=supplier,
            partner_sku=f"HG-{1000 + item.pk}",
            price=Decimal(row["price"]),
            num_in_stock=int(row["stock"]),
        )
    return product


def _picture(title: str, colour: str) -> bytes:
    image = Image.new("RGB", (400, 400), colour)
    draw = ImageDraw.Draw(image)
    draw.rectangle((20, 20, 380, 380), outline="white", width=2)
    text = textwrap.fill(title, 13)
    draw.text((200, 200), text, font=ImageFont.load_default(44), anchor="mm", align="center")
    image.save(file := BytesIO(), "JPEG")
    return file.getvalue()


def _add_reviews(products: list[Any], customers: list[Any], chance: random.Random) -> None:
    for product in products:
        size = chance.choice([0, 0, 1, 2, 3, 4])
        opinions = zip(chance.sample(customers, size), chance.sample(REVIEWS, size), strict=True)
        for user, (score, title, body) in opinions:
            review = product.reviews.create(user=user, score=score, title=title, body=body)
            review.date_created = OPENING_DAY + timedelta(days=chance.randrange(20, 300))
            review.save()


def _add_orders(customers: list[Any], chance: random.Random) -> None:
    on_sale = list(Product.objects.filter(stockrecords__num_in_stock__gt=5).order_by("pk"))
    for index in range(ORDERS):
        user = customers[0] if index % 8 == 2 else chance.choice(customers[1:])
        basket = Basket.objects.create(owner=user)
        basket.strategy = Default()
        for product in chance.sample(on_sale, chance.randint(1, 3)):
            basket.add(product, chance.choice([1, 1, 1, 2]))
        user.addresses.get().populate_alternative_model(address := ShippingAddress())
        address.save()
        charge = Free().calculate(basket)
        status = _status_of(index)
        order = OrderCreator().place_order(
            basket,
            OrderTotalCalculator().calculate(basket, charge),
            Free(),
            charge,
            user=user,
            shipping_address=address,
            status=status,
            date_placed=OPENING_DAY + timedelta(days=5 * index, hours=chance.randrange(10)),
        )
        basket.submit()
        order.lines.update(status=status)
        for line in order.lines.all():
            line.stockrecord.cancel_allocation(line.quantity)  # products.csv has what is left


def _status_of(index: int) -> str:
    if index % 11 == 4:
        return "Cancelled"
    newer_orders = ORDERS - 1 - index
    return ("Pending", "Processing", "Shipped", "Delivered")[min(newer_orders // 6, 3)]


def _add_voucher(name: str, code: str, percent: int, until: int) -> None:
    everything, _ = Range.objects.get_or_create(name="Everything", includes_all_products=True)
    offer = ConditionalOffer.objects.create(
        name=f"{percent}% off",
        offer_type=ConditionalOffer.VOUCHER,
        condition=Condition.objects.create(range=everything, type=Condition.COUNT, value=1),
        benefit=Benefit.objects.create(range=everything, type=Benefit.PERCENTAGE, value=percent),
    )
    end = datetime(until, 5, 31, tzinfo=UTC)
    voucher = Voucher.objects.create(
        name=name, code=code, start_datetime=OPENING_DAY, end_datetime=end
    )
    voucher.offers.add(offer)


def _furnish_account(user: Any) -> None:
    user.is_staff = user.is_superuser = True
    user.save()
    user.addresses.create(
        first_name="Jamie",
        last_name="Morgan",
        line1="23 Harbor View Road",
        line4="Astoria",
        state="OR",
        postcode="97103",
        country_id="US",
    )
    wishes = user.wishlists.create(name="Birthday ideas", key="birthday")
    for title in "Fountain Pen", "Compact Binoculars", "Middlemarch", "Moka Pot":
        wishes.add(Product.objects.get(title=title))
