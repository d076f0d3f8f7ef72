"""Timing, and a light HTTP client: a heavy one would be most of what is measured."""

import http.client
import json
import os
import time
from contextlib import contextmanager
from datetime import datetime

from tests.support.qbittorrent import QBittorrent, find_binary
from tests.support.server import Server


class Wire:
    def __init__(self, port, headers):
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.headers = headers

    def time(self, path, body=None):
        started = time.perf_counter()
        self.connection.request("POST" if body else "GET", path, body, self.headers)
        response = self.connection.getresponse()
        response.read()
        assert response.status < 300, response.status
        return time.perf_counter() - started

    def time_accept(self):
        return self.time("/api/v1/downloads", json.dumps({"source": new_magnet()}).encode())


def wire_to(server):
    return Wire(server.port, {"X-Api-Key": server.key, "Content-Type": "application/json"})


def new_magnet():
    return f"magnet:?xt=urn:btih:{os.urandom(20).hex()}&dn=Salt.Road.2021.1080p.BluRay.x264-GRP"


@contextmanager
def serving(folder, **sections):
    """With the default intervals."""
    server = Server(folder)
    server.settings["worker"] = {}
    try:
        yield server.start(**sections)
    finally:
        server.kill()


def qbittorrent(folder):
    return QBittorrent(find_binary("system"), folder / "qbittorrent")


def percentile(times, share):
    return sorted(times)[min(int(len(times) * share), len(times) - 1)]


def ms(seconds):
    return f"{seconds * 1000:.2f} ms" if seconds < 0.01 else f"{seconds * 1000:.0f} ms"


def entered(server, download):
    """When it entered each state, as Unix time."""
    events = server.api.get(f"downloads/{download}/events").json()["items"]
    return {event["to"]: datetime.fromisoformat(event["at"]).timestamp() for event in events}


def metrics(server):
    lines = server.api.get(f"{server.url}/metrics").text.splitlines()
    return {name: float(value) for name, value in (x.split() for x in lines if x[0] != "#")}


def count_of(server, state):
    return metrics(server)[f'seedshelf_downloads{{state="{state}"}}']
