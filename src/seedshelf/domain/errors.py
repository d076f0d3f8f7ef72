"""Errors with a stable code and a sentence for a person."""

from seedshelf.domain.text import Text, say

UNEXPECTED = say("Something went wrong in seedshelf. Its log has the details.")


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


def bad_key(name: str, setting: str) -> Unavailable:
    text = say("{name} refused the key. Check {setting}.", name=name, setting=setting)
    return Unavailable("bad_key", text)


def rate_limited(name: str) -> Unavailable:
    return Unavailable("rate_limited", say("{name} asks us to slow down.", name=name))
