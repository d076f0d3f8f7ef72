"""Jellyfin and Plex are asked to scan just the folder, through the real HTTP clients."""

import pytest

from seedshelf.clients.media_servers import Jellyfin, Plex
from seedshelf.domain.errors import Unavailable
from seedshelf.domain.pathmap import PathMap
from tests.support.outside import KEY, jellyfin, plex

THEIRS = ("/media/Movies", "/media/Series")


@pytest.fixture(params=[(Jellyfin, jellyfin), (Plex, plex)], ids=["jellyfin", "plex"])
async def connect(request, world, stub):
    kind, stand_in = request.param
    stub.answer, servers = stand_in(*THEIRS), []

    def connect(key=KEY, mapped=True, proxy=None):
        url = "http://media.invalid" if proxy else stub.url
        servers.append(kind(url, key, PathMap({"/media": world.folder} if mapped else {}), proxy))
        world.connect(servers=servers[-1:])
        return servers[-1]

    yield connect
    for server in servers:
        await server.close()


def scanned(stub):
    asked = [call for call in stub.calls if call.path.endswith(("/Updated", "/refresh"))]
    return [call.query.get("path") or call.json["Updates"][0]["Path"] for call in asked]


async def test_the_folder_is_named_as_the_server_sees_it(world, stub, connect):
    await connect().check([world.movies, world.series])
    await world.download()
    await world.settle()
    assert scanned(stub) == ["/media/Movies/Salt Road (2021)"]


@pytest.mark.parametrize(
    ("fault", "words"), [({"key": "wrong"}, "refused the key"), ({"mapped": False}, "path_map")]
)
async def test_a_failure_is_shown_and_retried_and_done_stays(world, stub, connect, fault, words):
    with pytest.raises(Unavailable, match=words):
        await connect(**fault).check([world.movies])
    download = await world.download()
    await world.settle()
    assert words in str((await world.services.views.events(download.id))[-1].message)
    assert (await world.state(download), scanned(stub)) == ("done", [])

    connect()
    await world.settle()
    assert len(scanned(stub)) == 1


async def test_a_proxy_and_a_429(world, stub, connect):
    refusals, answer = [(429, b"", {"Retry-After": 0})], stub.answer
    stub.answer = lambda call: refusals.pop() if refusals else answer(call)
    await connect(proxy=stub.url).refresh(world.movies)
    assert scanned(stub) == ["/media/Movies"]
    assert all(call.target.startswith("http://media.invalid/") for call in stub.calls)
