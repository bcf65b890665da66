from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path

from envs.sites.django_site import media_route

urlpatterns = [
    media_route(),
    path("accounts/login/", LoginView.as_view(), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("", include("machina.urls")),
]
