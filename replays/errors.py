"""The one error that this package raises for a file it cannot use."""


class ReplayError(ValueError):
    """A file is missing, damaged, foreign or newer. The message names the file and the cause."""
