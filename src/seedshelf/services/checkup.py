"""Trying every configured part for real."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from seedshelf.domain.errors import Unavailable
from seedshelf.domain.plan import Kind
from seedshelf.domain.ports import MediaServer, TorrentClient
from seedshelf.domain.text import Text, say
from seedshelf.library.roots import try_link
from seedshelf.services.health import Condition, Health, Part, part_of
from seedshelf.services.research import Research
from seedshelf.services.roots import PARTS, Roots

Check = Callable[[], Awaitable[Text]]


class Checkup:
    def __init__(
        self,
        health: Health,
        client: TorrentClient,
        roots: Roots,
        research: Research,
        servers: Sequence[MediaServer],
        downloads: Path,
        *,
        copy: bool,
    ) -> None:
        self._health = health
        self._client = client
        self._roots = roots
        self._downloads = downloads
        self._copy = copy
        self.checks: dict[Part, Check] = {
            Part.CLIENT: self._check_client,
            **{PARTS[kind]: self._root_check(kind) for kind in Kind},
            Part.HARDLINKS: self._check_links,
        }
        if research.llm:
            self.checks[Part.LLM] = research.llm.check
        if research.metadata:
            self.checks[Part.METADATA] = research.metadata.check
        for server in servers:
            self.checks[part_of(server)] = self._server_check(server)

    async def run(self, *parts: Part) -> None:
        """The results go into `Health`. With no parts named, all are tried."""
        await asyncio.gather(*(self._run(part) for part in parts or self.checks))

    def conditions(self) -> dict[Part, Condition | None]:
        """Every configured part, and whatever else is in trouble. None: it was not tried yet."""
        shown = (part for part in Part if part in self.checks or self._health.is_down(part))
        return {part: self._health.parts.get(part) for part in shown}

    async def _run(self, part: Part) -> None:
        try:
            self._health.up(part, await self.checks[part]())
        except Unavailable as error:
            self._health.down(part, error)

    async def _check_client(self) -> Text:
        self._client.try_login_again()
        return await self._client.check()

    def _root_check(self, kind: Kind) -> Check:
        async def check() -> Text:
            await self._roots.require([self._roots.paths[kind]])
            return Text("{path}", {"path": str(self._roots.paths[kind])})

        return check

    def _server_check(self, server: MediaServer) -> Check:
        return lambda: server.check(list(self._roots.paths.values()))

    async def _check_links(self) -> Text:
        if self._copy:
            return say('Not needed: library.mode is "copy".')
        online = [root for root in self._roots.paths.values() if await self._roots.is_online(root)]
        if not online:
            raise Unavailable("no_link", say("Not tried: the library is offline."))
        for root in online:
            if failure := await asyncio.to_thread(try_link, self._downloads, root):
                raise Unavailable("no_link", failure)
        return say(
            "A real hardlink from {path} into the library worked.", path=str(self._downloads)
        )
