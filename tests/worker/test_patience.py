"""No false alarm, and no dead end."""

from datetime import timedelta

import pytest

from seedshelf.domain.torrent import Phase
from tests.support.world import FILM, FILM_TARGET, season


async def test_a_slow_magnet_is_left_alone_then_fails_then_returns_by_itself(world):
    download = await world.start()
    await world.run("23h")
    assert await world.state(download) == "downloading"

    await world.run("70m")
    assert await world.state(download) == "failed/magnet_timeout"
    assert world.inbox.kinds() == ["failed"]
    assert world.client.get(download.hashes).phase is Phase.METADATA, "the torrent is kept"

    await world.run("1h")
    assert await world.state(download) == "failed/magnet_timeout", (
        "merely being there is no progress"
    )
    world.client.give_metadata(download.hashes, FILM)
    await world.tick()
    assert await world.state(download) == "downloading"
    world.client.finish(download.hashes)
    await world.tick(2)
    assert await world.state(download) == "done"
    assert world.shelf() == [FILM_TARGET]


async def test_a_magnets_age_counts_from_added_on_not_from_when_it_was_sent(world):
    world.client.is_down = True
    download = await world.send()
    await world.tick()
    world.clock.advance("20h")
    world.client.is_down = False
    await world.run("5h")
    assert await world.state(download) == "downloading"


async def test_without_added_on_the_age_counts_from_created_at(world):
    download = await world.start()
    world.client.set(download.hashes, added_on=None, last_activity=None)
    world.clock.advance("23h")
    await world.run("50m")
    assert await world.state(download) == "downloading"
    await world.run("15m")
    assert await world.state(download) == "failed/magnet_timeout"


async def test_five_hours_of_downloading_and_one_stalled_tick_is_nothing(world):
    download = await world.start(files=FILM)
    for _ in range(10):
        world.client.receive(download.hashes)
        await world.run("30m")
    world.client.receive(download.hashes)
    world.client.set(download.hashes, phase=Phase.STALLED)
    await world.settle()
    assert await world.history(download) == ["catched", "downloading"]


async def stall(world, name="a", **fields):
    download = await world.start(name, FILM)
    world.client.receive(download.hashes)
    world.client.set(download.hashes, phase=Phase.STALLED, **fields)
    return download


async def test_a_stall_tells_the_true_idle_time_and_recovers_without_flapping(world):
    download = await stall(world, progress=0.94, availability=0.94)
    await world.run("59m")
    assert await world.state(download) == "downloading"
    await world.run("3m", every="3m")
    assert await world.state(download) == "stuck/stalled"
    message = str((await world.get(download)).error)
    assert "1 hour 2 minutes, at 94%" in message
    assert "no complete copy" in message

    world.client.set(download.hashes, last_activity=world.clock(), phase=Phase.DOWNLOADING)
    await world.settle()
    assert await world.state(download) == "stuck/stalled", "uploading is not progress"

    world.client.receive(download.hashes)
    world.client.set(download.hashes, phase=Phase.STALLED)
    await world.run("59m")
    assert await world.history(download) == ["catched", "downloading", "stuck", "downloading"]


async def test_a_stuck_download_that_has_finished_goes_straight_to_completed(world):
    download = await stall(world)
    await world.run("65m")
    world.client.finish(download.hashes)
    await world.tick(2)
    assert (await world.history(download))[2:] == ["stuck", "completed", "linking", "done"]


@pytest.mark.parametrize(
    ("files", "window", "outcome"),
    [
        pytest.param(None, timedelta(hours=24), "failed/magnet_timeout", id="magnet"),
        pytest.param(FILM, timedelta(hours=1), "stuck/stalled", id="stall"),
    ],
)
async def test_retry_gives_a_days_old_torrent_a_whole_window_across_a_restart(
    world, files, window, outcome
):
    download = await world.start(files=files)
    world.clock.advance("5d")
    await world.run("10m")
    assert await world.state(download) == outcome

    assert (await world.act(download, "retry")).state == "downloading"
    await world.run("10m")
    world.restart()
    await world.run(window - timedelta(minutes=15))
    assert await world.state(download) == "downloading"
    await world.run("10m")
    assert await world.state(download) == outcome
    assert world.client.count("add") == 1


@pytest.mark.parametrize("phase", [Phase.ERROR, Phase.MISSING_FILES])
async def test_a_client_error_counts_once_confirmed_and_retry_heals_it(world, phase):
    download = await world.start(files=FILM)
    world.client.set(download.hashes, phase=phase)
    await world.tick(5)
    assert await world.state(download) == "downloading"
    await world.settle()
    assert await world.state(download) == "failed/qbit_error"
    assert ("No space left" in str((await world.get(download)).error)) == (phase is Phase.ERROR)

    assert (await world.act(download, "retry")).state == "catched"
    await world.settle()
    assert (await world.history(download))[3:] == ["catched", "downloading"]


async def test_one_poll_is_not_enough_however_long_ago_it_was(world):
    download = await world.start(files=FILM)
    torrent = world.client.drop(download.hashes)
    await world.tick()
    world.client.is_down = True
    await world.run("2m", every="30s")
    world.client.is_down = False
    await world.tick()
    world.client.held.append(torrent)
    await world.settle()
    assert await world.history(download) == ["catched", "downloading"]


@pytest.mark.parametrize("phase", [Phase.QUEUED, Phase.STOPPED, Phase.CHECKING, Phase.MOVING])
@pytest.mark.parametrize("files", [FILM, None], ids=["stall", "magnet"])
async def test_time_spent_waiting_is_excused_even_across_a_restart(world, phase, files):
    download = await world.start(files=files)
    world.client.set(download.hashes, phase=phase)
    await world.tick()
    world.clock.advance("3d")
    await world.run("10m")
    world.restart()
    world.client.set(download.hashes, phase=Phase.STALLED if files else Phase.METADATA)
    await world.run("55m")
    assert await world.history(download) == ["catched", "downloading"]


async def test_waiting_for_metadata_is_not_a_stall(world):
    download = await world.start()
    await world.run("3h")
    world.client.give_metadata(download.hashes, FILM)
    await world.run("55m")
    assert await world.state(download) == "downloading"
    await world.run("10m")
    assert await world.state(download) == "stuck/stalled"


@pytest.mark.parametrize("outage", ["reboot", "client down", "disconnected", "clock jump"])
async def test_after_an_outage_peers_get_five_minutes(world, outage):
    download = await stall(world)
    await world.tick()
    if outage in ("reboot", "clock jump"):
        world.clock.advance("2d")
        if outage == "reboot":
            world.restart()
    else:
        world.client.is_down, world.client.connected = outage == "client down", False
        await world.run("2h")
        world.client.is_down, world.client.connected = False, True
    await world.run("4m", every="1m")
    assert await world.state(download) == "downloading"
    await world.run("2m", every="1m")
    assert await world.state(download) == "stuck/stalled"


@pytest.mark.parametrize("phase", [Phase.CHECKING, Phase.MOVING])
async def test_nothing_is_linked_while_the_client_checks_or_moves(world, phase):
    download = await world.start(files=FILM)
    world.client.finish(download.hashes)
    world.client.set(download.hashes, phase=phase, finished=False)
    await world.settle()
    assert (await world.state(download), world.shelf()) == ("downloading", [])


async def test_finished_but_unreadable_shows_both_paths_and_retry_fetches_it_again(world):
    download = await world.start(files=FILM)
    world.client.finish(download.hashes, write=False)
    world.client.set(download.hashes, client_path="/their/view")
    await world.settle()
    assert await world.state(download) == "failed/link_failed"
    message = str((await world.get(download)).error)
    assert all(part in message for part in ("/their/view", str(world.downloads), "path_map"))

    await world.act(download, "retry")
    await world.tick(3)
    assert (world.client.count("recheck"), await world.state(download)) == (1, "downloading")


async def test_a_clock_that_jumps_back_blocks_nothing(world):
    download = await stall(world)
    await world.settle()
    world.clock.advance(timedelta(days=-30))
    second = await world.download("b", season())
    await world.settle()
    assert [await world.state(each) for each in (download, second)] == ["downloading", "done"]
    world.client.drop(download.hashes)
    await world.settle()
    assert world.inbox.kinds() == ["done", "failed"]
