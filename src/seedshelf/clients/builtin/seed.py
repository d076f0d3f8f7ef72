"""A seeder on loopback, for the demo."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import libtorrent as lt

from seedshelf.clients.builtin.session import EngineOptions, open_session
from seedshelf.clients.metainfo import read_hashes


@contextmanager
def seeding(folder: Path, rate: int) -> Iterator[str]:
    """Seed a folder at `rate` bytes a second, and give a magnet that leads to it."""
    creator = lt.create_torrent(lt.list_files(str(folder)), 16384, lt.create_torrent.v1_only)
    lt.set_piece_hashes(creator, str(folder.parent))
    params = lt.load_torrent_buffer(lt.bencode(creator.generate()))
    params.save_path = str(folder.parent)
    params.flags &= ~(lt.torrent_flags.auto_managed | lt.torrent_flags.paused)
    session = open_session(EngineOptions("127.0.0.1:0", discovery=False, upload_limit=rate))
    handle = session.add_torrent(params)
    deadline = time.monotonic() + 30
    while not (handle.status().is_seeding and session.listen_port()):
        if time.monotonic() > deadline:
            raise TimeoutError("the demo's seeder did not start")
        time.sleep(0.05)
    magnet = read_hashes(params.info_hashes).magnet()
    yield f"{magnet}&dn={quote(folder.name)}&x.pe=127.0.0.1:{session.listen_port()}"
    session.pause()
