"""A whole seedshelf and a seeder, in a temporary folder and on loopback only."""

import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from seedshelf.app.serving import running
from seedshelf.clients.builtin.seed import seeding
from seedshelf.config.settings import Settings

_RELEASE = "Copper.Light.S02.1080p.WEB-DL.x264-DEMO"
_FILES = {
    **{f"Copper.Light.S02E0{n}.1080p.WEB-DL.x264-DEMO.mkv": 1_500_000 for n in (1, 2, 3)},
    **{f"RUS Sound/[StudioOkno]/0{n}.mka": 100_000 for n in (1, 2, 3)},
    "Sample/sample.mkv": 50_000,
    "release.nfo": 500,
}


@asynccontextmanager
async def demo(folder: Path) -> AsyncIterator[tuple[Settings, str]]:
    """Gives the running server's settings, and the magnet of a made-up season."""
    settings = _prepare(folder)
    with seeding(folder / "seed" / _RELEASE, rate=1_500_000) as magnet:
        async with running(settings):
            yield settings, magnet


def _prepare(folder: Path) -> Settings:
    for name, size in _FILES.items():
        path = folder / "seed" / _RELEASE / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(random.randbytes(size))
    for name in ("Movies", "Series"):
        (folder / "library" / name).mkdir(parents=True)
    return _Isolated.model_validate(
        {
            "data_dir": folder / "data",
            "server": {"port": 0},
            "downloads": {"path": folder / "downloads"},
            "library": {"movies": folder / "library/Movies", "series": folder / "library/Series"},
            "builtin": {"listen": "127.0.0.1:0", "discovery": False},
            "worker": {"poll_interval": "200ms"},
            "log": {"level": "warning"},
        }
    )


class _Isolated(Settings):
    """Deaf to the environment, which may name a real client, library or chat."""

    model_config = Settings.model_config | {"env_prefix": "\0"}
