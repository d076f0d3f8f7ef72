"""Catching what is sent. It answers once the download is on disk, and makes no network call."""

import asyncio
from dataclasses import dataclass

from seedshelf.domain.download import Download
from seedshelf.domain.errors import BadInput
from seedshelf.domain.ports import MetainfoReader
from seedshelf.domain.source import Submission, clean_context, from_metainfo, read_text
from seedshelf.domain.text import say
from seedshelf.services.lookup import require
from seedshelf.store.store import Store


@dataclass(frozen=True)
class Caught:
    download: Download
    is_new: bool


class Intake:
    def __init__(self, store: Store, read_metainfo: MetainfoReader) -> None:
        self._store = store
        self._read_metainfo = read_metainfo

    async def accept_one(self, text: str, context: str, author: str) -> Caught:
        submissions = read_text(text, context)
        if len(submissions) > 1:
            raise BadInput(
                "several_magnets",
                say("The text names {count} torrents. Send one at a time.", count=len(submissions)),
            )
        return await self.accept(submissions[0], author)

    async def accept_text(self, text: str, context: str, author: str) -> list[Caught]:
        """Every torrent that the text names; or, if one of them is bad, none."""
        return [await self.accept(each, author) for each in read_text(text, context)]

    async def read_file(self, data: bytes, context: str) -> Submission:
        return from_metainfo(await asyncio.to_thread(self._read_metainfo, data), data, context)

    async def accept(self, submission: Submission, author: str) -> Caught:
        return Caught(*await self._store.downloads.catch(submission, author))

    async def add_context(self, download_id: int, text: str) -> Download:
        await require(self._store, download_id)
        download = await self._store.downloads.add_context(download_id, clean_context(text))
        self._store.downloads.announce(download)
        return download
