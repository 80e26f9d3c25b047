"""The routes of users, groups and grants. web/urls.py includes them in its own namespace."""

from django.urls import path

from xplane_admin.web.views import access

urlpatterns = [
    path("", access.mine, name="access"),
    path("grants/", access.grants, name="grants"),
    path("grants/<int:id>/revoke/", access.revoke, name="grant-revoke"),
    path("users/", access.users, name="users"),
    path("users/<int:id>/", access.user, name="user"),
    path("users/<int:id>/delete/", access.delete_user, name="user-delete"),
    path("groups/", access.groups, name="groups"),
    path("groups/<int:id>/", access.group, name="group"),
    path("groups/<int:id>/delete/", access.delete_group, name="group-delete"),
]
