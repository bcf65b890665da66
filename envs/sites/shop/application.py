"""The shop's settings."""

import oscar
from oscar import defaults

from envs.sites.django_site import DjangoSite

ORDER_PIPELINE = {
    "Pending": ("Processing", "Cancelled"),
    "Processing": ("Shipped", "Cancelled"),
    "Shipped": ("Delivered",),
    "Delivered": (),
    "Cancelled": (),
}
SETTINGS = {
    **{name: value for name, value in vars(defaults).items() if name.isupper()},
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
SITE = DjangoSite(
    "shop",
    SETTINGS,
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
)

build, load = SITE.build, SITE.load
