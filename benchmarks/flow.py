"""From the send to the shelf."""

import os
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import median
from urllib.parse import urlencode

from benchmarks.tools import (
    Wire,
    count_of,
    entered,
    ms,
    new_magnet,
    percentile,
    qbittorrent,
    serving,
    wire_to,
)
from tests.support.stubs import Stub
from tests.support.swarm import Seeder, free_port, make_torrent, wait_for
from tests.support.world import season


def accept(folder):
    with (
        qbittorrent(folder) as qb,
        Stub() as llm,
        closing(sqlite3.connect(folder / "bare.db")) as db,
    ):
        llm.answer = llm.hang
        db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE t (x)")
        cookie = "; ".join(f"{name}={value}" for name, value in qb.api.cookies.items())
        theirs = Wire(
            qb.web_port, {"Cookie": cookie, "Content-Type": "application/x-www-form-urlencoded"}
        )

        def time_add():
            return theirs.time("/api/v2/torrents/add", urlencode({"urls": new_magnet()}).encode())

        def time_commit():
            started = time.perf_counter()
            with db:
                db.execute("INSERT INTO t VALUES (?)", (os.urandom(100),))
            return time.perf_counter() - started

        down = {"url": f"127.0.0.1:{free_port()}"}
        with serving(folder, qbittorrent=down, llm={"url": llm.url}) as server:
            times = {each: [] for each in (wire_to(server).time_accept, time_add, time_commit)}
            for _ in range(10):
                for measure, found in times.items():
                    found += [measure() for _ in range(50)]
            ours, add, commit = map(median, times.values())
            yield "durable accept, p50 of 500", ms(ours)
            yield (
                "qBittorrent's torrents/add, p50",
                f"{ms(add)} (ours is {ours / add:.1f} times that)",
            )
            yield "a bare SQLite commit, p50", ms(commit)

            def hundred(wire):
                return [wire.time_accept() for _ in range(100)]

            with ThreadPoolExecutor(16) as pool:
                loaded = sum(pool.map(hundred, [wire_to(server) for _ in range(16)]), [])  # noqa: RUF017
            yield "accept at 16 connections, p99 of 1,600", ms(percentile(loaded, 0.99))


def dispatch(folder):
    with qbittorrent(folder) as qb, serving(folder, qbittorrent=qb.settings()) as server:
        times = []
        for _ in range(20):
            magnet, started = new_magnet(), time.perf_counter()
            server.send(magnet)
            while not qb.api.get("torrents/info", params={"hashes": magnet[20:60]}).json():
                time.sleep(0.005)
            times.append(time.perf_counter() - started)
            time.sleep(0.3)
        yield (
            "caught to listed in qBittorrent, median and worst of 20",
            f"{ms(median(times))}, {ms(max(times))}",
        )

        sender, reader, pages, started = wire_to(server), wire_to(server), [], time.perf_counter()
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: [sender.time_accept() for _ in range(1000)])
            while count_of(server, "downloading") < 1020:
                pages.append(reader.time("/"))
                time.sleep(0.1)
        yield (
            "a burst of 1,000, all added",
            f"{time.perf_counter() - started:.1f} s, {len(qb.torrents()) - 20} listed",
        )
        yield "the list page meanwhile, median and worst", f"{ms(median(pages))}, {ms(max(pages))}"


def link(folder):
    with (
        qbittorrent(folder) as qb,
        Seeder() as seeder,
        serving(folder, qbittorrent=qb.settings()) as server,
    ):

        def shelve(files, delay=0):
            made = make_torrent(folder / "seed", files)
            download = server.send(seeder.torrent_file(made))
            server.until(download, "downloading")
            time.sleep(delay)
            seeder.add(made)
            listed = {"hashes": made.id, "filter": "seeding"}
            wait_for(lambda: qb.api.get("torrents/info", params=listed).json(), 120)
            finished = time.time()
            server.until(download, "done")
            return finished, entered(server, download)

        lags = [
            at["done"] - finished
            for finished, at in (shelve(season(10, n), delay=n * 0.37) for n in range(1, 9))
        ]
        yield "finished in qBittorrent to linked, worst of 8 (poll 2 s)", ms(max(lags))
        many = {
            f"Late.Lamp.S01-S10/{p}": s
            for n in range(1, 11)
            for p, s in season(100, n, "Late.Lamp").items()
        }
        _, at = shelve(many, delay=5)
        yield "1,000 files, from completed to done", ms(at["done"] - at["completed"])
        yield "  of which linking", ms(at["done"] - at["linking"])
