from xplane_admin.access.models.grants import Grant, Level
from xplane_admin.access.models.users import Installation, SignInAttempt, SignInLink, User

__all__ = ["Grant", "Installation", "Level", "SignInAttempt", "SignInLink", "User"]
