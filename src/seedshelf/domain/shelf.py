"""What is in the library, and which of it is ours."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePosixPath

from seedshelf.domain.plan import Answer, Conflict


class LinkStatus(StrEnum):
    INTENDED = "intended"
    """Recorded, and perhaps made already."""
    MADE = "made"
    SHARED = "shared"
    """Somebody else's file stands for ours. It is watched and never removed."""
    UNDO = "undo"
    """To be removed, unless it has become the last copy."""
    PURGE = "purge"
    """To be removed, last copy or not: a person asked for that."""


STANDING = (LinkStatus.MADE, LinkStatus.SHARED)
"""The links that ought to be in the library."""


@dataclass(frozen=True, slots=True)
class Link:
    root: str
    target: str
    """Relative to the root."""
    path: str
    """The file's name in its torrent."""
    source: str
    size: int
    inode: int
    mtime_ns: int
    is_copy: bool = False
    status: LinkStatus = LinkStatus.INTENDED

    @property
    def title_folder(self) -> str:
        return PurePosixPath(self.target).parts[0]


@dataclass(frozen=True, slots=True)
class Occupant:
    """A file that is in the library already, near where a plan points."""

    target: str
    size: int
    same_as: str | None = None
    """The file of this torrent that it is, or is our copy of."""
    download: int | None = None
    """The download that put it there, if one did."""
    same_torrent: bool = False

    def conflict(self, answer: Answer | None) -> Conflict:
        return Conflict(self.target, self.size, answer, self.download)
