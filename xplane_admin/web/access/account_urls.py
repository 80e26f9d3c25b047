"""The routes of the account and token pages."""

from django.urls import path

from xplane_admin.web.access import account_views

urlpatterns = [
    path("account/", account_views.account, name="account"),
    path("account/password/", account_views.password, name="password"),
    path("tokens/", account_views.all_tokens, name="tokens"),
    path("tokens/<uuid:id>/revoke/", account_views.revoke, name="token-revoke"),
]
