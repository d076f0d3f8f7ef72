"""The library's root folders, and whether each is there."""

import asyncio
from collections.abc import Iterable, Mapping
from pathlib import Path

from seedshelf.domain.errors import Unavailable
from seedshelf.domain.plan import Kind
from seedshelf.library import roots
from seedshelf.services.health import Health, Part
from seedshelf.store.store import Store

PARTS = {Kind.MOVIE: Part.MOVIES, Kind.EPISODE: Part.SERIES}


class Roots:
    def __init__(self, store: Store, health: Health, paths: Mapping[Kind, Path]) -> None:
        self._store = store
        self._health = health
        self.paths = paths

    async def require(self, wanted: Iterable[Path | str]) -> None:
        """Raises `Unavailable` unless each of these roots is online."""
        for root in sorted(set(map(Path, wanted))):
            parts = [PARTS[kind] for kind, path in self.paths.items() if path == root]
            try:
                await self._probe(root)
            except Unavailable as error:
                for part in parts:
                    self._health.down(part, error)
                raise
            for part in parts:
                self._health.up(part)

    async def is_online(self, root: Path | str) -> bool:
        try:
            await self.require([root])
        except Unavailable:
            return False
        return True

    async def _probe(self, root: Path) -> None:
        known = await self._store.links.roots()
        if str(root) in known:
            if not await asyncio.to_thread(roots.is_marked, root):
                raise roots.offline(root)
            return
        if root not in self.paths.values():
            raise roots.offline(root)

        former = await self._former_path(root, known)
        await asyncio.to_thread(roots.mark, root)
        await self._store.links.add_root(str(root), former)

    async def _former_path(self, root: Path, known: set[str]) -> str | None:
        """The same library under a new path, as after a move into a container, keeps its links."""
        for path in await asyncio.to_thread(roots.marked_for, root):
            if path in known and not await asyncio.to_thread(roots.is_marked, Path(path)):
                return path
        # `mv Old/* New/` leaves the marker behind.
        for path in known - set(map(str, self.paths.values())):
            if await asyncio.to_thread(roots.has_taken, root, await self._store.links.latest(path)):
                return path
        return None
