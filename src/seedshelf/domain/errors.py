"""Errors with a stable code and a sentence for a person."""

from seedshelf.domain.text import Text


class SeedshelfError(Exception):
    def __init__(self, code: str, text: Text) -> None:
        super().__init__(str(text))
        self.code = code
        self.text = text


class BadInput(SeedshelfError):
    """What was sent cannot be used. Nothing was stored."""


class TooLarge(BadInput):
    def __init__(self, text: Text) -> None:
        super().__init__("too_large", text)


class NotFound(SeedshelfError):
    pass


class Refused(SeedshelfError):
    """The request is understood, but not allowed now."""


class Throttled(Refused):
    pass


class Unavailable(SeedshelfError):
    """An outside program or a disk gave no usable answer. It says nothing about a download."""


class StorageFault(Unavailable):
    """The database can't be used, which holds up everything."""

    def __init__(self, text: Text) -> None:
        super().__init__("storage", text)


class Rejected(SeedshelfError):
    """An outside program works, and turned this one request down."""


class LinkFailed(SeedshelfError):
    def __init__(self, text: Text) -> None:
        super().__init__("link_failed", text)


class StartupError(Exception):
    """seedshelf cannot start. The message names the cause and the cure."""
