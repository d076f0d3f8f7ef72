"""No silent failure, and no flood."""

import asyncio
from datetime import timedelta

from seedshelf.domain.policy import Timing
from seedshelf.domain.torrent import Phase
from tests.support.simulated import Inbox
from tests.support.world import FILM


async def get_stuck(world, download):
    world.client.receive(download.hashes)
    world.client.set(download.hashes, phase=Phase.STALLED)
    await world.run("70m")
    assert await world.state(download) == "stuck/stalled"


async def test_forty_torrents_that_stall_within_seconds_send_one_summary(world):
    downloads = [await world.send(n) for n in range(40)]
    await world.tick(2)
    for download in downloads:
        world.client.give_metadata(download.hashes, FILM)
    await world.tick()
    for download in downloads:
        world.client.set(download.hashes, last_activity=world.clock())
        world.clock.advance("1s")
    await world.run("59m")
    await world.run("2m", every="5s")
    assert [str(each.title) for each in world.inbox.messages] == ["Stuck: 40 downloads"]


async def test_a_repeat_waits_six_hours_and_is_sent_if_still_true(world):
    download = await world.start(files=FILM)
    for _ in range(3):
        await get_stuck(world, download)
    assert world.inbox.kinds() == ["stuck"]
    await world.run("3h")
    assert world.inbox.kinds() == ["stuck"]
    await world.run("1h")
    assert world.inbox.kinds() == ["stuck", "stuck"]


async def test_a_repeat_that_has_stopped_being_true_is_dropped(world):
    download = await world.start(files=FILM)
    for _ in range(2):
        await get_stuck(world, download)
    world.client.receive(download.hashes)
    await world.run("7h")
    assert world.inbox.kinds() == ["stuck"]


async def test_a_retry_in_between_ends_the_quiet_period(world):
    download = await world.start(files=FILM)
    await get_stuck(world, download)
    await world.act(download, "retry")
    await world.run("70m")
    assert world.inbox.kinds() == ["stuck", "stuck"]


async def test_a_muted_state_is_kept_quiet(world):
    world.restart(muted=frozenset({"orphaned"}))
    download = await world.download()
    world.client.drop(download.hashes)
    await world.settle()
    assert (await world.state(download), world.inbox.kinds()) == ("orphaned", ["done"])


async def test_a_notice_outlasts_a_dead_channel_and_a_restart_with_backoff(world):
    world.channels.append(dead := Inbox("dead"))
    dead.is_down = True
    await world.download()
    await world.run("10m", every="5s")
    assert (world.inbox.kinds(), dead.kinds()) == (["done"], [])
    assert dead.attempts < 10

    world.restart()
    dead.is_down = False
    await world.tick(2)
    assert (world.inbox.kinds(), dead.kinds()) == (["done"], ["done"])


async def test_a_hanging_channel_delays_no_other(world):
    class Hanging(Inbox):
        async def send(self, address, message):
            await asyncio.Event().wait()

    world.channels.insert(0, Hanging("a hanging one"))
    download = await world.start(files=FILM)
    world.client.finish(download.hashes)
    world.worker.start()
    async with asyncio.timeout(30):
        while not world.inbox.messages:
            await asyncio.sleep(0.01)
    assert world.worker.is_alive()
    await world.worker.stop()
    assert not world.worker.is_alive()


async def test_a_loop_that_keeps_crashing_makes_the_worker_dead(world, monkeypatch):
    world.restart(timing=Timing(poll_interval=timedelta(milliseconds=10)))
    monkeypatch.setattr(world.store.outbox, "unrouted", lambda: 1 / 0)
    world.worker.start()
    assert world.worker.is_alive()
    async with asyncio.timeout(30):
        while world.worker.is_alive():
            await asyncio.sleep(0.01)
    await world.worker.stop()
