"""What a step can raise, or be told."""


class TerminalError(Exception):
    """Trying again cannot help. The object runs again when it, or a descendant, changes."""


class AlreadySentError(Exception):
    """Status, descendants and events are each sent once a run, and cannot be added to after."""


class SendError(Exception):
    """The cluster refused the status or a descendant. The text names which, and why."""
