"""The sandbox's one error."""


class SandboxError(Exception):
    """The sandbox cannot run. The message is one line, for a user."""
