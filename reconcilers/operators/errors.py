"""The errors that a step can raise or receive."""


class TerminalError(Exception):
    """A failure that is not retried until the object or a descendant changes."""


class AlreadySentError(Exception):
    """A step added to the status, descendants or events after the reconcile had sent them."""


class ProgramError(Exception):
    """A program failed or was stopped. The text is reported as it is, and the reconcile retried."""


class SendError(Exception):
    """The cluster refused the status or a descendant. The text names which, and why."""
