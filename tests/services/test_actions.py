"""Nothing is taken that is not ours, or was not asked for."""

import shutil

import pytest

from seedshelf.domain.errors import NotFound, Refused
from seedshelf.domain.torrent import Phase
from tests.support.world import FILM, FILM_TARGET, hashes_of, season


async def test_a_refusal_says_why(world):
    download = await world.download()
    with pytest.raises(Refused, match="Can't retry download 1: it is done"):
        await world.act(download, "retry")
    with pytest.raises(NotFound):
        await world.services.actions.perform("cancel", 99, "test")


async def test_cancel_stops_an_unfinished_torrent_and_lets_a_finished_one_seed(world):
    unfinished = await world.start("a", FILM)
    finished = await world.download("b", {"notes.txt": 10})
    for each in (unfinished, finished):
        await world.act(each, "cancel")
    await world.settle()
    assert [each.phase for each in world.client.held] == [Phase.STOPPED, Phase.SEEDING]
    assert len(world.sources()) == 1


async def test_retry_of_a_cancelled_download_starts_its_torrent(world):
    download = await world.start(files=FILM)
    await world.act(download, "cancel")
    await world.settle()
    assert (await world.act(download, "retry")).state == "catched"
    await world.tick(2)
    assert (await world.state(download), world.client.held[0].phase) == (
        "downloading",
        Phase.STALLED,
    )


async def test_retry_is_refused_once_a_newer_download_has_the_hash(world):
    older = await world.start()
    await world.act(older, "cancel")
    newer = await world.start()
    with pytest.raises(Refused, match=f"Download {newer.id} has taken over"):
        await world.act(older, "retry")
    assert world.client.held[0].phase is Phase.METADATA, "the older one's stop was dropped"


async def test_retry_all_leaves_unsafe_content_alone(world):
    fake = await world.start("a", {"Salt.Road.2021.1080p.mkv.lnk": 10})
    stuck = await world.start("b", FILM)
    await world.run("70m")
    assert [each.id for each in await world.services.actions.retry_all("test")] == [stuck.id]
    assert await world.state(fake) == "failed/unsafe_content"


@pytest.mark.parametrize(
    ("library", "state", "shelf"), [(False, "orphaned", [FILM_TARGET]), (True, "deleted", [])]
)
async def test_delete(world, library, state, shelf):
    download = await world.download()
    await world.act(download, "delete", library=library)
    await world.audit()
    assert (await world.state(download), world.shelf()) == (state, shelf)
    assert (world.client.held, list(world.downloads.iterdir())) == ([], [])
    assert world.inbox.kinds() == ["done"]


@pytest.mark.parametrize("action", ["cancel", "delete"])
async def test_another_programs_torrent_is_only_let_go_of(world, action):
    world.client.put(hashes_of("a"), world.folder / "sonarr", "sonarr")
    download = await (world.start(files=FILM) if action == "cancel" else world.download())
    before = list(world.client.held)
    await world.act(download, action)
    await world.audit()
    assert world.client.held == before
    assert await world.state(download) == {"cancel": "cancelled", "delete": "orphaned"}[action]


async def test_our_torrent_that_another_program_added_again_is_theirs(world):
    download = await world.download()
    world.client.drop(download.hashes)
    world.clock.advance("1m")
    world.client.put(download.hashes, world.folder / "sonarr", "sonarr")
    await world.act(download, "delete")
    await world.settle()
    assert len(world.client.held) == 1


async def test_an_orphans_links_pass_to_the_newer_download_of_its_torrent(world):
    older = await world.download()
    torrent = world.client.drop(older.hashes)
    await world.settle()
    newer = await world.download()
    assert await world.state(newer) == "done"
    assert world.client.held[0].save_path == torrent.save_path

    assert await world.state(older) == "deleted"
    assert (world.shelf(), len(world.sources()), len(world.client.held)) == ([FILM_TARGET], 1, 1)
    await world.act(newer, "revert")
    assert world.shelf() == [], "the link had passed to the newer download"


async def test_deleting_an_older_download_leaves_the_newer_ones_torrent_and_links(world):
    await world.act(older := await world.start(), "cancel")
    await world.download()
    await world.act(older, "delete", library=True)
    await world.settle()
    assert (world.shelf(), len(world.sources()), len(world.client.held)) == ([FILM_TARGET], 1, 1)


async def test_files_that_another_torrent_lists_are_never_removed(world):
    download = await world.download()
    world.client.put(hashes_of("cross-seed"), world.client.held[0].save_path, "other")
    world.client.give_metadata(hashes_of("cross-seed"), FILM)
    await world.act(download, "delete")
    await world.settle()
    assert (len(world.client.held), len(world.sources())) == (1, 1)


@pytest.mark.parametrize("damage", ["removed", "cut short"])
async def test_revert_never_takes_the_last_copy_whatever_the_client_says(world, damage):
    download = await world.download(files=season())
    source = world.sources()[1]
    source.unlink()
    if damage == "cut short":
        source.write_bytes(b"x")
    with pytest.raises(Refused, match="last copy"):
        await world.act(download, "revert")
    assert (await world.state(download), len(world.shelf())) == ("done", 2)


@pytest.mark.parametrize("action", ["revert", "delete"])
async def test_a_target_that_somebody_replaced_is_not_ours_to_remove(world, action):
    download = await world.download()
    target = world.folder / FILM_TARGET
    target.unlink()
    target.write_bytes(b"x" * 900)
    await world.act(download, action, library=True)
    assert target.read_bytes() == b"x" * 900


async def test_revert_leaves_other_peoples_files_and_folders(world):
    (world.series / "Copper Light").mkdir()
    film, show = await world.download(), await world.download("b", season())
    poster = world.movies / "Salt Road (2021)/poster.jpg"
    poster.touch()
    for each in (film, show):
        await world.act(each, "revert")
    assert world.shelf() == ["Movies/Salt Road (2021)/poster.jpg"]
    assert list((world.series / "Copper Light").iterdir()) == []


@pytest.mark.parametrize("action", ["revert", "delete"])
async def test_an_offline_library_refuses_what_would_change_it(world, action):
    download = await world.download()
    shutil.move(world.movies, world.folder / "disk")
    with pytest.raises(Refused, match="offline"):
        await world.act(download, action, library=True)
    assert await world.state(download) == "done"


async def test_relink_of_a_reverted_download_waits_for_approval(world):
    download = await world.download()
    await world.act(download, "revert")
    await world.act(download, "relink")
    await world.settle()
    assert await world.state(download) == "review"
    await world.correct(download, title="Salt Way")
    await world.act(download, "approve")
    await world.tick()
    assert world.shelf() == ["Movies/Salt Way (2021)/Salt Way (2021).mkv"]
