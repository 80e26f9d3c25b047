"""The routes of the graph. web/urls.py includes them in its own namespace."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
