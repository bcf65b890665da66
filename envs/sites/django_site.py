"""What the shop and the forum share: Django's settings, the database and signing in."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import django
from django.apps import apps
from django.conf import settings
from django.contrib import auth
from django.core.management import call_command
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, re_path
from django.views.decorators.cache import cache_control
from django.views.static import serve

from envs.sites.hosting import DATABASE, SITES
from envs.sites.serving import ASSET_LIFETIME, HOST

USER_ID = 1
"""The account that browsers are signed in to: the first that a seed creates."""
PASSWORD = "harbor-demo"
NO_CACHE = {"BACKEND": "django.core.cache.backends.dummy.DummyCache"}
"""A cache in memory would survive a reset."""
MIDDLEWARE = [
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "envs.sites.django_site.sign_in_new_visitors",
    "django.contrib.messages.middleware.MessageMiddleware",
]
CONTEXT_PROCESSORS = [
    "django.template.context_processors.request",
    "django.template.context_processors.i18n",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]

View = Callable[[HttpRequest], HttpResponse]


def configure(
    name: str,
    folder: Path,
    *,
    middleware: list[str],
    context_processors: list[str],
    templates: list[str],
    own: dict[str, Any],
) -> None:
    """Set Django up for the named site, with all its data in the folder."""
    shared = {
        "ALLOWED_HOSTS": [HOST, "localhost"],
        "CACHES": {"default": NO_CACHE},
        "CSRF_COOKIE_NAME": f"{name}_csrf",
        "DATABASES": {
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": folder / DATABASE,
                "ATOMIC_REQUESTS": True,
                "CONN_MAX_AGE": None,
                "OPTIONS": {"init_command": "PRAGMA synchronous = OFF"},
            }
        },
        "EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend",
        "HAYSTACK_CONNECTIONS": {
            "default": {
                "ENGINE": "haystack.backends.whoosh_backend.WhooshEngine",
                "PATH": str(folder / "index"),
            }
        },
        "HAYSTACK_SIGNAL_PROCESSOR": "haystack.signals.RealtimeSignalProcessor",
        "LANGUAGE_CODE": "en-us",
        "LANGUAGES": [("en-us", "English")],
        "MEDIA_ROOT": folder / "media",
        "MEDIA_URL": "/media/",
        "MESSAGE_STORAGE": "django.contrib.messages.storage.session.SessionStorage",
        "MIDDLEWARE": MIDDLEWARE + middleware,
        "PASSWORD_HASHERS": ["django.contrib.auth.hashers.MD5PasswordHasher"],  # sample accounts
        "ROOT_URLCONF": f"envs.sites.{name}.urls",
        "SECRET_KEY": secrets.token_hex(),
        "SESSION_COOKIE_NAME": f"{name}_session",
        "STATIC_URL": "/static/",
        "TEMPLATES": [
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "DIRS": [SITES / name / "templates", *templates],
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": CONTEXT_PROCESSORS + context_processors},
            }
        ],
        "TIME_ZONE": "UTC",
        "WHITENOISE_AUTOREFRESH": True,  # finds files on demand, so that starting scans none
        "WHITENOISE_MAX_AGE": ASSET_LIFETIME,
        "WHITENOISE_USE_FINDERS": True,
    }
    settings.configure(**shared | own)
    django.setup()


@contextmanager
def seeding() -> Iterator[None]:
    """Create the tables, let the block fill them, and build the search index once at the end."""
    # Straight from the models: replaying years of migrations takes ten times as long.
    settings.MIGRATION_MODULES = dict.fromkeys(apps.app_configs)
    call_command("migrate", run_syncdb=True, verbosity=0)
    apps.get_app_config("haystack").signal_processor.teardown()
    with transaction.atomic():
        yield
    call_command("update_index", verbosity=0)


def sign_in_new_visitors(view: View) -> View:
    """A browser starts signed in. One that signs out stays so, until the site is reset."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "visited" not in request.session:
            user = auth.get_user_model().objects.filter(pk=USER_ID).first()
            if user:
                auth.login(request, user, settings.AUTHENTICATION_BACKENDS[0])
        response = view(request)
        request.session.setdefault("visited", True)
        return response

    return middleware


def media_route() -> URLPattern:
    view = cache_control(max_age=ASSET_LIFETIME)(serve)
    return re_path(r"^media/(?P<path>.+)$", view, {"document_root": settings.MEDIA_ROOT})
