"""The protocol's two ways to say no."""


class Refusal(Exception):
    """A request that cannot be made now. Its text goes in the response's top-level `error`."""


class Failure(Exception):
    """A request that was tried and failed. `code` names a value of its own reply's `Error` enum."""

    def __init__(self, code: str, details: str) -> None:
        super().__init__(details)
        self.code = code
