from django.apps import apps
from django.urls import include, path

from envs.sites.django_site import media_route

urlpatterns = [media_route(), path("", include(apps.get_app_config("oscar").urls[0]))]
