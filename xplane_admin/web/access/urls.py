"""The routes of accounts, tokens, users, groups and grants, in the namespace of web/urls.py."""

from django.urls import path

from xplane_admin.web.access import account_views, views

urlpatterns = [
    path("account/", account_views.account, name="account"),
    path("account/password/", account_views.password, name="password"),
    path("tokens/", account_views.all_tokens, name="tokens"),
    path("tokens/<uuid:id>/revoke/", account_views.revoke, name="token-revoke"),
    path("access/", views.mine, name="access"),
    path("access/grants/", views.grants, name="grants"),
    path("access/grants/<int:id>/revoke/", views.revoke, name="grant-revoke"),
    path("access/users/", views.users, name="users"),
    path("access/users/<int:id>/", views.user, name="user"),
    path("access/users/<int:id>/delete/", views.delete_user, name="user-delete"),
    path("access/groups/", views.groups, name="groups"),
    path("access/groups/<int:id>/", views.group, name="group"),
    path("access/groups/<int:id>/delete/", views.delete_group, name="group-delete"),
]
