"""Reading the library: what is in it, and whether our links still are."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from seedshelf.domain.reconciliation import Targets
from seedshelf.domain.shelf import Link, LinkStatus
from seedshelf.library.linking import holds_our_file


def title_folders(root: Path) -> list[str]:
    try:
        with os.scandir(root) as entries:
            return sorted(e.name for e in entries if not e.name.startswith(".") and e.is_dir())
    except OSError:
        return []


def walk(root: Path, folder: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Everything below `root/folder`, by its path from the root."""
    for parent, folders, files in os.walk(root / folder, followlinks=bool(folder)):
        prefix = Path(parent).relative_to(root)
        for name in (*folders, *files):
            try:
                yield (prefix / name).as_posix(), os.lstat(os.path.join(parent, name))
            except FileNotFoundError:
                continue


@dataclass
class Findings:
    present: list[Link] = field(default_factory=list)
    missing: list[Link] = field(default_factory=list)
    renamed: list[Link] = field(default_factory=list)
    """Those that were found under another name, or are missing from a renamed folder."""

    @property
    def targets(self) -> Targets:
        ours = sum(link.status is not LinkStatus.SHARED for link in self.present)
        return Targets(ours, len(self.missing))


class Inspector:
    """Checks links. It walks a root once at most, and only if a link is not where it was."""

    def __init__(self) -> None:
        self._inodes: dict[str, dict[int, list[str]]] = {}

    def inspect(self, links: Collection[Link]) -> Findings:
        """Raises OSError if the disk can't tell."""
        findings = Findings()
        for link in links:
            if _is_there(link):
                findings.present.append(link)
            elif moved := self._find_renamed(link):
                findings.present.append(moved)
                findings.renamed.append(moved)
            else:
                findings.missing.append(link)
        _follow_folders(links, findings)
        return findings

    def _find_renamed(self, link: Link) -> Link | None:
        if link.root not in self._inodes:
            inodes: dict[int, list[str]] = {}
            for target, status in walk(Path(link.root)):
                inodes.setdefault(status.st_ino, []).append(target)
            self._inodes[link.root] = inodes
        for target in self._inodes[link.root].get(link.inode, ()):
            path = Path(link.root, target)
            # A hidden folder is a share's recycle bin; and the source is not its own link.
            hidden = any(part[0] in ".#@" for part in Path(target).parts)
            if not hidden and str(path) != link.source and holds_our_file(link, path.lstat()):
                return replace(link, target=target)
        return None


def _follow_folders(links: Collection[Link], findings: Findings) -> None:
    """A missing file belongs in the title's folder that its siblings have moved to."""
    before = {link.path: link.title_folder for link in links}
    moved = {before[link.path]: link.title_folder for link in findings.renamed}
    for index, link in enumerate(findings.missing):
        folder, _, rest = link.target.partition("/")
        if folder in moved and not os.path.lexists(Path(link.root, folder)):
            findings.missing[index] = replace(link, target=f"{moved[folder]}/{rest}")
            findings.renamed.append(findings.missing[index])


def _is_there(link: Link) -> bool:
    try:
        status = os.lstat(Path(link.root, link.target))
    except (FileNotFoundError, NotADirectoryError):
        return False
    # A library copied to a new disk has new inodes, and tags edited in place change the size.
    return status.st_size == link.size or status.st_ino == link.inode
