from xplane_admin.access.models.grants import Grant, Level
from xplane_admin.access.models.users import (
    Identity,
    Installation,
    SignInAttempt,
    SignInLink,
    Token,
    User,
)

__all__ = [
    "Grant",
    "Identity",
    "Installation",
    "Level",
    "SignInAttempt",
    "SignInLink",
    "Token",
    "User",
]
