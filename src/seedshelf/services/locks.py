"""A lock for each download, kept only while somebody holds or wants it."""

import asyncio
from weakref import WeakValueDictionary


class Locks:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    def __getitem__(self, download_id: int) -> asyncio.Lock:
        return self._locks.setdefault(download_id, asyncio.Lock())
