"""Carrying out the stops and removals that are on record."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

from seedshelf.domain.download import Code, Command, Download
from seedshelf.domain.errors import Rejected, Unavailable
from seedshelf.domain.reconciliation import is_ours
from seedshelf.domain.text import say
from seedshelf.domain.torrent import BROKEN, Phase, Torrent
from seedshelf.library.sources import remove_if_empty
from seedshelf.services.health import Part
from seedshelf.services.lookup import locate
from seedshelf.services.services import Services
from seedshelf.store.moves import Changes
from seedshelf.worker.jobs import Guard

_STATUS_LAG = timedelta(seconds=3)


class Commands:
    """A command stays on record until its effect is seen. It shares a loop with the adds, so a
    stop is never overtaken by the add that it is meant to undo.
    """

    def __init__(self, services: Services) -> None:
        self._services = services
        self._client = services.client
        self._downloads = services.store.downloads
        self._territory = services.policy.territory
        self._guard = Guard(services.health, services.clock)
        self._sent: dict[tuple[int, int], datetime] = {}

    async def step(self) -> None:
        owed = await self._downloads.with_command()
        keys = {(each.id, each.revision) for each in owed}
        self._sent = {key: at for key, at in self._sent.items() if key in keys}
        for download in owed:
            if download.client is None:
                await self._finish(download)  # The client was never told about it.
        ours = [each for each in owed if each.client == self._client.kind]
        try:
            found = await locate(self._client, [each.hashes for each in ours])
            for download in ours:
                async with self._guard.around(download.id):
                    await self._carry_out(download, found.get(download.hashes))
        except Unavailable as error:
            if error.code == "storage":
                raise
            self._services.health.down(Part.CLIENT, error)

    async def _carry_out(self, download: Download, torrent: Torrent | None) -> None:
        latest = await self._downloads.get(download.id)
        if latest is None or latest.revision != download.revision:
            return
        now = self._services.clock()
        is_first = (download.id, download.revision) not in self._sent
        waited = abs(now - self._sent.setdefault((download.id, download.revision), now))
        if torrent is None:
            # The add may still land. If it does so even later, the sweep catches it.
            if not download.add_pending or waited >= self._services.policy.timing.confirm_after:
                await self._tidy(download)
                await self._finish(download)
            return
        if await self._downloads.claim(download, torrent.hashes) is None:
            return
        if download.command is Command.SUPPLY:
            await self._supply(download, torrent)
        elif not is_ours(download, torrent, self._territory):
            note = say("The torrent belongs to another program, so it was left as it is.")
            if await self._finish(download, torrent):
                await self._downloads.note(download.id, note)
        elif download.command is Command.REMOVE:
            await self._remove(download, torrent)
        elif torrent.finished and download.error_code is not Code.UNSAFE_CONTENT:
            await self._finish(download, torrent)  # It goes on seeding.
        elif is_first or torrent.phase not in (Phase.STOPPED, *BROKEN):
            # Sent even if it looks stopped: a start of ours may not be showing yet.
            await self._client.stop(torrent)
        elif waited >= _STATUS_LAG:
            await self._finish(download, torrent)

    async def _supply(self, download: Download, torrent: Torrent) -> None:
        if not torrent.has_metadata:
            with suppress(Rejected):  # It is refused as a duplicate, yet supplies the metadata.
                await self._client.add(
                    await self._downloads.source(download.id),
                    name=download.name,
                    folder=self._territory.downloads / (download.folder or ""),
                    category=self._territory.category,
                )
        await self._finish(download)

    async def _remove(self, download: Download, torrent: Torrent) -> None:
        shared = await self._shares_files(torrent)
        await self._client.remove(torrent, with_files=not shared)
        if download.add_pending:
            await self._downloads.update(download, add_pending=False)
        if shared:
            note = say("Its files were kept, because another torrent lists them too.")
            await self._downloads.note(download.id, note)

    async def _shares_files(self, torrent: Torrent) -> bool:
        mine = {torrent.save_path / file.path for file in await self._client.files(torrent)}
        above = {folder for path in mine for folder in path.parents}
        for other in await self._client.torrents():
            if other.id != torrent.id and other.save_path in above:
                theirs = (other.save_path / file.path for file in await self._client.files(other))
                if not mine.isdisjoint(theirs):
                    return True
        return False

    async def _tidy(self, download: Download) -> None:
        if download.command is Command.REMOVE and download.folder:
            await asyncio.to_thread(remove_if_empty, self._territory.downloads / download.folder)

    async def _finish(self, download: Download, seen: Torrent | None = None) -> bool:
        if seen is None:
            return bool(await self._downloads.update(download, command=None))
        changes: Changes = {"command": None, "add_pending": False, "added_on": seen.added_on}
        changes["owned"] = is_ours(download, seen, self._territory)
        return bool(await self._downloads.update(download, **changes))
