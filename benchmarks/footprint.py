"""Start-up, memory, and what is used at rest."""

import compileall
import shutil
import signal
import subprocess
import time
from pathlib import Path
from statistics import median

import psutil

import seedshelf
from benchmarks.tools import count_of, serving
from tests.support.swarm import Seeder, make_torrent, wait_for
from tests.support.world import season


def start(folder):
    compileall.compile_dir(Path(seedshelf.__file__).parent, quiet=1)
    with serving(folder) as server:
        times = []
        for _ in range(5):
            server.stop()
            started = time.perf_counter()
            server.start()
            times.append(time.perf_counter() - started)
        yield "start to healthy, median of 5", f"{median(times):.2f} s"


def _rss(server):
    time.sleep(3)  # The engine gives its buffers back within two seconds.
    return f"{psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB"


def _shelve(server, folder, listings):
    with Seeder() as seeder:
        made = [make_torrent(folder / "seed", files) for files in listings]
        for each in made:
            seeder.add(each)
        wanted = count_of(server, "done") + len(made)
        ids = [server.send(seeder.magnet(each, tracker=False)) for each in made]
        wait_for(lambda: count_of(server, "catched") == 0)
        seeder.dial(server.peer_port)
        wait_for(lambda: time.sleep(0.5) or count_of(server, "done") == wanted, 600)
    return ids


def _films(first, count):
    return [{f"Film.Number.{n}.Title.2001.1080p.mkv": 20_000} for n in range(first, first + count)]


def memory(folder):
    for keep in (False, True):
        with serving(folder / str(keep)) as server:
            _shelve(server, folder, [season(10, size=20_000_000)])
            server.api.get(server.url)
            if not keep:
                yield "after a season of 200 MB and the list page", _rss(server)
            for done in range(100, 2001, 100):
                for download in _shelve(server, folder, _films(done, 100)):
                    if not keep:
                        server.act(download, "delete")
                if done in (100, 1000, 2000):
                    fate = "all still seeding" if keep else "each then deleted from the client"
                    yield f"after {done} downloads, {fate}", _rss(server)


def rest(folder):
    with serving(folder) as server:
        _shelve(server, folder, _films(0, 50))
        time.sleep(10)
        process, log = psutil.Process(server.process.pid), folder / "data/seedshelf.db-wal"
        written, used = log.stat().st_mtime_ns, sum(process.cpu_times()[:2])
        time.sleep(120)
        used = sum(process.cpu_times()[:2]) - used
        yield "CPU over 120 s, with 50 torrents seeding", f"{used / 120:.2%} of a core"
        yield "database writes", "none" if log.stat().st_mtime_ns == written else "SOME"
        if not shutil.which("strace"):
            yield "calls that name a library path", "not measured: install strace"
            return
        command = [
            "strace",
            "-f",
            "-e",
            "trace=%file",
            "-o",
            folder / "calls",
            "-p",
            str(process.pid),
        ]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as strace:
            time.sleep(70)
            strace.send_signal(signal.SIGINT)
        calls = (folder / "calls").read_text()
        touched = sum(calls.count(str(root)) for root in (server.movies, server.series))
        yield "calls that name a library path, in 70 s", touched
