"""Who is calling, and whether they may."""

import re
from typing import Any

from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from xplane_admin.access import visibility


class BearerAuthentication(TokenAuthentication):  # type: ignore[misc]
    def authenticate_credentials(self, token: bytes) -> Any:
        # Knox would pass any bytes on to the decoder and to PostgreSQL.
        if not re.fullmatch(rb"[!-~]+", token):
            raise AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)


class HasAccess(BasePermission):
    message = visibility.NO_ACCESS
    code = "no_access"

    def has_permission(self, request: Request, view: object) -> bool:
        return visibility.has_access(request.user)
