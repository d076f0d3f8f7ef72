"""Carrying out the stops and removals that are on record."""

import asyncio
from collections.abc import Iterable, Set
from datetime import datetime
from pathlib import PurePath

from seedshelf.domain.download import Code, Command, Download
from seedshelf.domain.errors import StorageFault, Unavailable
from seedshelf.domain.ownership import in_own_folder, is_ours, needs_supply
from seedshelf.domain.text import Text, say
from seedshelf.domain.torrent import STATUS_LAG, Torrent
from seedshelf.library import sources
from seedshelf.services.health import Part
from seedshelf.services.lookup import locate
from seedshelf.services.services import Services
from seedshelf.store.moves import Changes
from seedshelf.worker.jobs import Guard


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
        except StorageFault:
            raise
        except Unavailable as error:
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
        if await self._downloads.learn_hashes(download, torrent.hashes) is None:
            return
        if download.command is Command.SUPPLY:
            if needs_supply(download, torrent, self._territory):
                await self._client.supply(torrent, await self._downloads.source(download.id))
            await self._finish(download)
        elif not is_ours(download, torrent, self._territory):
            note = say("The torrent belongs to another program, so it was left as it is.")
            if await self._finish(download, torrent):
                await self._downloads.note(download.id, note)
        elif download.command is Command.REMOVE:
            await self._remove(download, torrent)
        elif torrent.finished and download.error_code is not Code.UNSAFE_CONTENT:
            await self._finish(download, torrent)  # It goes on seeding.
        elif is_first or not torrent.is_halted:
            # Sent even if it looks stopped: a start of ours may not be showing yet.
            await self._client.stop(torrent)
        elif waited >= STATUS_LAG:
            await self._finish(download, torrent)

    async def _remove(self, download: Download, torrent: Torrent) -> None:
        files = {torrent.save_path / file.path for file in await self._client.files(torrent)}
        reason = await self._reason_to_keep(download, files, torrent)
        await self._client.remove(torrent, with_files=reason is None)
        if download.add_pending:
            await self._downloads.update(download, add_pending=False)
        if reason:
            await self._downloads.note(download.id, reason)

    async def _reason_to_keep(
        self, download: Download, files: Set[PurePath], torrent: Torrent | None
    ) -> Text | None:
        above = await asyncio.to_thread(sources.places_above, files)
        places = await asyncio.to_thread(sources.places_of, files)
        roots = self._services.roots.paths
        record = await self._services.store.plans.get(download.id)
        planned = record.plan.files if record else ()
        targets = [roots[f.kind] / f.target for f in planned if f.kind and f.target]
        is_own = torrent is None or in_own_folder(download, torrent, self._territory)
        if not places.isdisjoint(await asyncio.to_thread(sources.places_of, targets)) or (
            not is_own and await _lying_in(above, roots.values())
        ):
            return say("Its files were kept, because they lie inside the library.")
        others = [t for t in await self._client.torrents() if not (torrent and t.id == torrent.id)]
        shared = await _lying_in(above, {other.save_path for other in others})
        for other in others:
            if other.save_path in shared:
                theirs = [other.save_path / file.path for file in await self._client.files(other)]
                if not places.isdisjoint(await asyncio.to_thread(sources.places_of, theirs)):
                    return say("Its files were kept, because another torrent lists them too.")
        return None

    async def _tidy(self, download: Download) -> None:
        """A torrent that left the client earlier may have left its files in our folder."""
        if download.command is not Command.REMOVE or not download.folder:
            return
        folder = self._territory.downloads / download.folder
        record = await self._services.store.plans.get(download.id)
        left = await asyncio.to_thread(sources.found_in, folder, record.files if record else ())
        if left and await self._reason_to_keep(download, left, None):
            return
        await asyncio.to_thread(sources.remove, folder, left)

    async def _finish(self, download: Download, seen: Torrent | None = None) -> bool:
        if seen is None:
            return bool(await self._downloads.update(download, command=None))
        changes: Changes = {"command": None, "add_pending": False, "added_on": seen.added_on}
        changes["owned"] = is_ours(download, seen, self._territory)
        return bool(await self._downloads.update(download, **changes))


async def _lying_in(places: Set[object], folders: Iterable[PurePath]) -> set[PurePath]:
    return await asyncio.to_thread(lambda: {f for f in folders if sources.place_of(f) in places})
