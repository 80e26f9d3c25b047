"""The sandbox's one error."""


class SandboxError(Exception):
    """Something stops the sandbox from running. Its text is one line, fit for a user."""
