"""The settings that decisions depend on, free of where they were read from."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Timing:
    poll_interval: timedelta = timedelta(seconds=2)
    sweep_interval: timedelta = timedelta(minutes=1)
    audit_interval: timedelta = timedelta(hours=1)
    confirm_after: timedelta = timedelta(seconds=30)
    catch_timeout: timedelta = timedelta(hours=24)
    magnet_timeout: timedelta = timedelta(hours=24)
    stuck_after: timedelta = timedelta(hours=1)
    offline_after: timedelta = timedelta(minutes=5)


@dataclass(frozen=True)
class Shelving:
    naming: Literal["jellyfin", "plex"] = "jellyfin"
    titles: Literal["original", "local"] = "original"
    review: Literal["unsure", "always"] = "unsure"


@dataclass(frozen=True)
class Territory:
    """What marks a torrent in the client as ours."""

    category: str
    downloads: Path
