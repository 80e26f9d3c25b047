from django.urls import path

from xplane_admin.web.views import account

urlpatterns = [
    path("account/", account.account, name="account"),
    path("account/password/", account.password, name="password"),
    path("tokens/", account.all_tokens, name="tokens"),
    path("tokens/<uuid:id>/revoke/", account.revoke, name="token-revoke"),
]
