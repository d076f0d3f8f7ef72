"""Years of history, and a full client."""

import asyncio
import itertools
import sqlite3
import time
from contextlib import closing
from statistics import mean, median

from benchmarks.tools import count_of, metrics, ms, new_magnet, qbittorrent, serving, wire_to
from tests.support.swarm import wait_for
from tests.support.world import World, hashes_of

_CASES = [(1000, 0), (10_000, 0), (100_000, 0), (10_000, 5000)]


def scale(folder):
    for past, seeding in _CASES:
        own = folder / f"{past}-{seeding}"
        with qbittorrent(own) as qb:
            _fill_client(qb, seeding)
            _fill_database(own, past, seeding)
            with serving(own, qbittorrent=qb.settings()) as server:
                yield f"{past:,} past downloads, {seeding:,} torrents in qBittorrent", ""
                yield from _measure(server)
                assert count_of(server, "done") == seeding


def _measure(server):
    for _ in range(10):
        server.send(new_magnet())
    wait_for(lambda: count_of(server, "downloading") == 10, 120)
    wait_for(lambda: _turns(metrics(server), "audit")[1] > 3, 300)
    samples = [time.sleep(4) or metrics(server) for _ in range(17)]
    ticks = [_tick(*pair) for pair in itertools.pairwise(samples)]
    yield "  a tick with 10 active, median and mean", f"{ms(median(ticks))}, {ms(mean(ticks))}"
    yield "  sweeping, a minute", ms(_spent(samples[0], samples[-1], "sweep")[0])
    wire = wire_to(server)
    yield "  list page, p50", ms(median(wire.time("/") for _ in range(100)))
    yield (
        "  search that finds nothing, p50",
        ms(median(wire.time("/?q=%D1%8F+x") for _ in range(20))),
    )
    yield "  accept, p50", ms(median(time.sleep(0.15) or wire.time_accept() for _ in range(100)))


def _tick(before, after):
    """One turn of each loop but the sweep."""
    loops = ("name", "dispatch", "poll", "plan", "link", "audit", "notify")
    spent = (_spent(before, after, loop) for loop in loops)
    return sum(seconds / max(turns, 1) for seconds, turns in spent)


def _spent(before, after, loop):
    return [b - a for a, b in zip(_turns(before, loop), _turns(after, loop), strict=True)]


def _turns(found, loop):
    return [found.get(f'seedshelf_tick_seconds_{k}{{loop="{loop}"}}', 0) for k in ("sum", "count")]


def _fill_client(qb, count):
    for first in range(0, count, 100):
        urls = "\n".join(hashes_of(n).magnet() for n in range(first, first + 100))
        qb.api.post("torrents/add", data={"urls": urls, "category": "seedshelf", "paused": "true"})
    wait_for(lambda: time.sleep(1) or len(qb.torrents()) == count, 300)


def _fill_database(folder, count, seeding):
    """Copies of one real shelved download: `done` if it has a torrent, else orphaned or deleted."""
    world = World(folder / "data")
    asyncio.run(world.download(context="Соляной тракт / Salt Road (2021) BDRip 1080p от SomeGroup"))
    world.close()
    with closing(sqlite3.connect(folder / "data/seedshelf.db")) as db, db:
        db.row_factory = sqlite3.Row
        tables = ("downloads", "sources", "search", "events", "plans", "links")
        models = {
            table: [dict(row) for row in db.execute(f"SELECT * FROM {table}")] for table in tables
        }
        db.execute("UPDATE downloads SET state = 'deleted'")
        for n in range(count):
            state = "done" if n < seeding else "orphaned" if n % 2 else "deleted"
            own = {"download_id": n + 2, "state": state, "infohash_v1": hashes_of(n).v1, "id": None}
            for table in tables[: -1 if state == "deleted" else None]:
                for model in models[table]:
                    row = {key: own.get(key, value) for key, value in model.items()}
                    db.execute(
                        f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", [*row.values()]
                    )
