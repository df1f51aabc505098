"""The error that commands show as one line."""


class UserError(ValueError):
    """A fault that the user can mend. Its message is one line: the cause, then the remedy."""
