from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from xplane_admin.access import views

urlpatterns = [
    path("sign-in/", views.SignInView.as_view(), name="login"),
    path("sign-in/link/", views.sign_in_by_link, name="sign-in-link"),
    path("sign-in/oidc/", views.sign_on, name="sign-on"),
    path("sign-in/oidc/callback/", views.sign_on_callback, name="sign-on-callback"),
    # Open to all, so that a user who has no access can still leave.
    path("sign-out/", login_not_required(LogoutView.as_view()), name="logout"),
]
