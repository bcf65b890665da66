"""The forum's settings."""

from pathlib import Path

from machina import MACHINA_MAIN_STATIC_DIR, MACHINA_MAIN_TEMPLATE_DIR

from envs.sites.django_site import DjangoSite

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
SITE = DjangoSite(
    "forum",
    SETTINGS,
    middleware=["machina.apps.forum_permission.middleware.ForumPermissionMiddleware"],
    context_processors=["machina.core.context_processors.metadata"],
    templates=[MACHINA_MAIN_TEMPLATE_DIR],
    file_caches=["machina_attachments"],
)

build, load = SITE.build, SITE.load
