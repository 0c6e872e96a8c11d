"""The error that this package raises."""


class LeagueError(ValueError):
    """Bad input or an unusable file. The message names the cause and the fix, and is fit to show a user."""
