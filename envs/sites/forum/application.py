"""The forum's settings."""

from pathlib import Path
from wsgiref.types import WSGIApplication

from django.core.wsgi import get_wsgi_application
from machina import MACHINA_MAIN_STATIC_DIR, MACHINA_MAIN_TEMPLATE_DIR

from envs.sites import django_site

DJANGO_APPS = ("auth", "contenttypes", "sessions", "messages", "staticfiles")
MACHINA_APPS = (
    "forum",
    "forum_conversation",
    "forum_conversation.forum_attachments",
    "forum_conversation.forum_polls",
    "forum_feeds",
    "forum_member",
    "forum_moderation",
    "forum_permission",
    "forum_search",
    "forum_tracking",
)
SETTINGS = {
    "INSTALLED_APPS": [
        *(f"django.contrib.{name}" for name in DJANGO_APPS),
        *("mptt", "haystack", "widget_tweaks", "machina"),
        *(f"machina.apps.{name}" for name in MACHINA_APPS),
    ],
    "LOGIN_REDIRECT_URL": "/",
    "LOGOUT_REDIRECT_URL": "/",
    "MACHINA_FORUM_NAME": "Harbor Community",
    "MACHINA_MARKUP_WIDGET": "envs.sites.forum.editor.OfflineEditor",
    "STATICFILES_DIRS": [Path(__file__).with_name("static"), MACHINA_MAIN_STATIC_DIR],
}


def build(folder: Path) -> None:
    _configure(folder)
    from envs.sites.forum.seed import seed  # models can be imported only now

    with django_site.seeding():
        seed()


def load(folder: Path) -> WSGIApplication:
    _configure(folder)
    app: WSGIApplication = get_wsgi_application()
    return app


def _configure(folder: Path) -> None:
    caches = {
        "default": django_site.NO_CACHE,
        "machina_attachments": {
            "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
            "LOCATION": folder / "attachments",
        },
    }
    django_site.configure(
        "forum",
        folder,
        middleware=["machina.apps.forum_permission.middleware.ForumPermissionMiddleware"],
        context_processors=["machina.core.context_processors.metadata"],
        templates=[MACHINA_MAIN_TEMPLATE_DIR],
        own=SETTINGS | {"CACHES": caches},
    )
