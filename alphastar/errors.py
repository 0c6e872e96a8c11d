"""The error for bad input."""


class UsageError(ValueError):
    """Something that the user can put right. The message names the cause and the fix."""
