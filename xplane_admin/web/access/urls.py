"""The routes of users, groups and grants. web/urls.py includes them in its own namespace."""

from django.urls import path

from xplane_admin.web.access import views

urlpatterns = [
    path("", views.mine, name="access"),
    path("grants/", views.grants, name="grants"),
    path("grants/<int:id>/revoke/", views.revoke, name="grant-revoke"),
    path("users/", views.users, name="users"),
    path("users/<int:id>/", views.user, name="user"),
    path("users/<int:id>/delete/", views.delete_user, name="user-delete"),
    path("groups/", views.groups, name="groups"),
    path("groups/<int:id>/", views.group, name="group"),
    path("groups/<int:id>/delete/", views.delete_group, name="group-delete"),
]
