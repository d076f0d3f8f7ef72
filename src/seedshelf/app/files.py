"""What the commands that need no server share with the server."""

from seedshelf.config.settings import Settings
from seedshelf.domain.policy import Shelving
from seedshelf.domain.source import Metainfo


def read_metainfo(data: bytes) -> Metainfo:
    from seedshelf.clients import metainfo  # With qBittorrent, libtorrent may never be needed.

    return metainfo.read_metainfo(data)


def shelving(settings: Settings) -> Shelving:
    library = settings.library
    return Shelving(library.naming, library.titles, library.review)
