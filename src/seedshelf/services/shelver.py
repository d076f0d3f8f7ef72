"""Applying a plan to the library, and taking links back. Intent is stored before each change."""

import asyncio
import os
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from seedshelf.domain.download import Download
from seedshelf.domain.errors import LinkFailed
from seedshelf.domain.plan import PlannedFile, PlanRecord
from seedshelf.domain.shelf import Link, LinkStatus
from seedshelf.domain.text import say
from seedshelf.domain.torrent import TorrentFile
from seedshelf.library import linking, sources
from seedshelf.library.faults import explain
from seedshelf.library.survey import Findings, Inspector
from seedshelf.services.locks import Locks
from seedshelf.services.roots import Roots
from seedshelf.store.store import Store

OURS = (LinkStatus.MADE, LinkStatus.INTENDED)


@dataclass(frozen=True)
class Applied:
    links: list[Link]
    """All of the download's links as they now stand, to be stored with its move."""
    added: set[str]
    """The files, by their names in the torrent, that were not in the library before."""


class Shelver:
    def __init__(self, store: Store, roots: Roots, *, copy: bool) -> None:
        self._store = store
        self._roots = roots
        self._copy = copy
        self._stops: dict[int, threading.Event] = {}
        self.locks = Locks()
        """Held while a download's links are being made, checked or removed."""

    def interrupt(self, download_id: int | None = None) -> None:
        """Stop a long copy: that of one download, or all."""
        for key, stop in self._stops.items():
            if download_id in (None, key):
                stop.set()

    async def apply(self, download: Download, record: PlanRecord) -> Applied:
        """Raises `LinkFailed`, `Occupied`, `Interrupted` or `Unavailable`."""
        planned = [file for file in record.plan.files if file.target and file.kind]
        await self._roots.require(self._roots.paths[file.kind] for file in planned if file.kind)
        before = await self._store.links.of(download.id)
        followed = await self.inspect(
            download.id, [x for x in before if x.status is LinkStatus.MADE]
        )
        resumed = [link for link in before if link.status is LinkStatus.INTENDED]
        mine = {link.path: link for link in (*followed.present, *resumed)}
        owners = await self._owners(download, planned)
        earlier = {link.path: link for link in (*followed.present, *followed.missing)}
        fresh = await asyncio.to_thread(
            lambda: [(f, self._link_for(f, record, earlier.get(f.path))) for f in planned]
        )
        standing, wanted = await asyncio.to_thread(self._sort_out, fresh, mine, owners)

        folders = await asyncio.to_thread(linking.missing_folders, wanted)
        self._stops[download.id] = stop = threading.Event()
        try:
            if not await self._store.links.intend(download, wanted, folders):
                raise linking.Interrupted
            made = await asyncio.to_thread(linking.place, wanted, stop)
        finally:
            stop.set()  # If we were cancelled, the thread is still running.
            del self._stops[download.id]
        return Applied([*standing, *made], {link.path for link in made})

    async def inspect(
        self, download_id: int, links: Collection[Link], inspector: Inspector | None = None
    ) -> Findings:
        """Raises `Unavailable` if the library is offline: not knowing is not evidence."""
        await self._roots.require(link.root for link in links)
        findings = await asyncio.to_thread((inspector or Inspector()).inspect, links)
        if findings.missing:
            await self._roots.require(link.root for link in links)  # It may have just gone away.
        if findings.renamed:
            await self._store.links.follow(download_id, findings.renamed)
        return findings

    async def tell_apart(self, links: Sequence[Link]) -> tuple[list[Link], list[Link]]:
        """Our links that still hold our file, and those that were changed or replaced."""
        ours = [link for link in links if link.status in OURS]
        checked = await asyncio.to_thread(lambda: [(x, linking.is_in_place(x)) for x in ours])
        return [x for x, holds in checked if holds], [x for x, holds in checked if not holds]

    async def clear(self, download_id: int) -> None:
        """Remove the links that are marked for it, and the empty folders that we made."""
        links = await self._store.links.of(download_id)
        doomed = [link for link in links if link.status in (LinkStatus.UNDO, LinkStatus.PURGE)]
        if not doomed:
            return
        await self._roots.require(link.root for link in doomed)
        try:
            gone, spared = await asyncio.to_thread(linking.remove, doomed)
        except OSError as error:
            text = say(
                "Can't remove {path} from the library: {cause}. It is tried again until it works.",
                path=str(error.filename),
                cause=error.strerror or "",
            )
            raise LinkFailed(text) from error
        ours = await self._store.links.our_folders(linking.folders_above(gone))
        folders = await asyncio.to_thread(linking.remove_empty, ours)
        await self._store.links.forget(download_id, gone, spared, folders)
        await self._store.plans.reconsider_reviews()

    async def _owners(
        self, download: Download, planned: list[PlannedFile]
    ) -> dict[tuple[str, str], Link]:
        """The links that an older download of this torrent hands on to this one."""
        folders = {(f.kind, f.target.partition("/")[0]) for f in planned if f.kind and f.target}
        return {
            (link.root, link.target): link
            for kind, folder in folders
            for owner, link in await self._store.links.under(str(self._roots.paths[kind]), folder)
            if owner.id != download.id and owner.hashes.matches(download.hashes)
        }

    def _sort_out(
        self,
        planned: list[tuple[PlannedFile, Link]],
        mine: dict[str, Link],
        inherited: dict[tuple[str, str], Link],
    ) -> tuple[list[Link], list[Link]]:
        """The links that stand already, and those that have to be made."""
        standing, wanted = [], []
        for file, link in planned:
            own, older = mine.get(file.path), inherited.get((link.root, link.target))
            if own and own.status is LinkStatus.MADE:
                standing.append(replace(own, source=link.source))
            elif (own and own.target == link.target) or not os.path.lexists(
                Path(link.root, link.target)
            ):
                wanted.append(link)
            elif older and older.size == link.size and linking.is_in_place(older):
                standing.append(
                    replace(older, path=link.path, source=link.source, status=LinkStatus.MADE)
                )
            else:
                status = os.lstat(Path(link.root, link.target))
                is_same = linking.holds_our_file(replace(link, is_copy=False), status)
                if not is_same and not (file.kept and status.st_size == file.size):
                    raise linking.Occupied
                standing.append(
                    replace(
                        link,
                        status=LinkStatus.SHARED,
                        inode=status.st_ino,
                        mtime_ns=status.st_mtime_ns,
                    )
                )
        return standing, wanted

    def _link_for(self, file: PlannedFile, record: PlanRecord, before: Link | None) -> Link:
        """A link that was made `before` knows of any renaming since, at either of its ends."""
        assert file.kind
        assert file.target
        root, folder = self._roots.paths[file.kind], Path(record.save_path or "")
        source, target = folder / file.path, file.target
        if before and before.root == str(root):
            target = before.target
            if Path(before.source).is_relative_to(folder):
                source = Path(before.source)
        try:
            status = sources.stat_source(
                folder, TorrentFile(str(source.relative_to(folder)), file.size)
            )
        except (OSError, ValueError) as error:
            cause = error if isinstance(error, OSError) else OSError(str(error))
            raise LinkFailed(explain(cause, source, root)) from error
        inode = 0 if self._copy else status.st_ino  # A copy's is not known until it is made.
        return Link(
            str(root),
            target,
            file.path,
            str(source),
            file.size,
            inode,
            status.st_mtime_ns,
            self._copy,
        )
