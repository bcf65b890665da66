"""The shop's settings."""

from pathlib import Path
from wsgiref.types import WSGIApplication

import oscar
from django.core.wsgi import get_wsgi_application
from oscar import defaults

from envs.sites import django_site

ORDER_PIPELINE = {
    "Pending": ("Processing", "Cancelled"),
    "Processing": ("Shipped", "Cancelled"),
    "Shipped": ("Delivered",),
    "Delivered": (),
    "Cancelled": (),
}
SETTINGS = {
    "AUTHENTICATION_BACKENDS": ["oscar.apps.customer.auth_backends.EmailBackend"],
    "INSTALLED_APPS": [*oscar.INSTALLED_APPS, "sorl.thumbnail"],
    "LOGIN_REDIRECT_URL": "/accounts/",
    "OSCAR_DEFAULT_CURRENCY": "USD",
    "OSCAR_IMAGE_FOLDER": "images/products/",
    "OSCAR_INITIAL_LINE_STATUS": "Pending",
    "OSCAR_INITIAL_ORDER_STATUS": "Pending",
    "OSCAR_ORDER_STATUS_PIPELINE": ORDER_PIPELINE,
    "OSCAR_SEARCH_FACETS": {"fields": {}, "queries": {}},  # Whoosh cannot count Oscar's facets
    "OSCAR_SHOP_NAME": "Harbor Goods",
    "SITE_ID": 1,
}


def build(folder: Path) -> None:
    _configure(folder)
    from envs.sites.shop.seed import seed  # models can be imported only now

    with django_site.seeding():
        seed()


def load(folder: Path) -> WSGIApplication:
    _configure(folder)
    app: WSGIApplication = get_wsgi_application()
    return app


def _configure(folder: Path) -> None:
    oscar_defaults = {name: value for name, value in vars(defaults).items() if name.isupper()}
    django_site.configure(
        "shop",
        folder,
        middleware=[
            "oscar.apps.basket.middleware.BasketMiddleware",
            "django.contrib.flatpages.middleware.FlatpageFallbackMiddleware",
        ],
        context_processors=[
            "oscar.apps.search.context_processors.search_form",
            "oscar.apps.checkout.context_processors.checkout",
            "oscar.apps.communication.notifications.context_processors.notifications",
            "oscar.core.context_processors.metadata",
        ],
        templates=[],
        own=oscar_defaults | SETTINGS,
    )
