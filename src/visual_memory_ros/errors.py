"""The root of the errors that a user can mend. Each layer derives its own."""


class VisualMemoryError(Exception):
    """Bad input or a bad setting; the message is one line that names the cause and the cure."""
