from django.contrib.auth.hashers import PBKDF2PasswordHasher


class FastHasher(PBKDF2PasswordHasher):
    """Keeps Django's default algorithm, so that a real `web` process can check these hashes."""

    iterations = 1
