"""What the shop and the forum share: Django's settings, the database and signing in."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

import django
from django.apps import apps
from django.conf import settings
from django.contrib import auth
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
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
FILE_CACHE = {"BACKEND": "django.core.cache.backends.filebased.FileBasedCache"}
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


@dataclass(frozen=True)
class DjangoSite:
    """What one site adds to the shared settings. Its package also holds `seed.py` and `urls.py`."""

    name: str
    own: Mapping[str, Any]
    middleware: Sequence[str]
    context_processors: Sequence[str]
    templates: Sequence[str] = ()
    file_caches: Sequence[str] = ()
    """Their names. They are kept in the site's folder, so a reset clears them."""

    def build(self, folder: Path) -> None:
        """Create the tables, fill them, and build the search index once at the end."""
        self._configure(folder)
        # Straight from the models: replaying years of migrations takes ten times as long.
        settings.MIGRATION_MODULES = dict.fromkeys(apps.app_configs)
        call_command("migrate", run_syncdb=True, verbosity=0)
        apps.get_app_config("haystack").signal_processor.teardown()
        with transaction.atomic():
            import_module(f"envs.sites.{self.name}.seed").seed()  # models can be imported only now
        call_command("update_index", verbosity=0)

    def load(self, folder: Path) -> WSGIApplication:
        self._configure(folder)
        app: WSGIApplication = get_wsgi_application()
        return app

    def _configure(self, folder: Path) -> None:
        caches = {name: {**FILE_CACHE, "LOCATION": folder / name} for name in self.file_caches}
        processors = [*CONTEXT_PROCESSORS, *self.context_processors]
        shared = {
            "ALLOWED_HOSTS": [HOST, "localhost"],
            "CACHES": {"default": NO_CACHE, **caches},
            "CSRF_COOKIE_NAME": f"{self.name}_csrf",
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
            "MIDDLEWARE": [*MIDDLEWARE, *self.middleware],
            # Weak but quick: these are sample accounts.
            "PASSWORD_HASHERS": ["django.contrib.auth.hashers.MD5PasswordHasher"],
            "ROOT_URLCONF": f"envs.sites.{self.name}.urls",
            "SECRET_KEY": secrets.token_hex(),
            "SESSION_COOKIE_NAME": f"{self.name}_session",
            "STATIC_URL": "/static/",
            "TEMPLATES": [
                {
                    "BACKEND": "django.template.backends.django.DjangoTemplates",
                    "DIRS": [SITES / self.name / "templates", *self.templates],
                    "APP_DIRS": True,
                    "OPTIONS": {"context_processors": processors},
                }
            ],
            "TIME_ZONE": "UTC",
            "WHITENOISE_AUTOREFRESH": True,  # finds files on demand, so that starting scans none
            "WHITENOISE_MAX_AGE": ASSET_LIFETIME,
            "WHITENOISE_USE_FINDERS": True,
        }
        settings.configure(**{**shared, **self.own})
        django.setup()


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
