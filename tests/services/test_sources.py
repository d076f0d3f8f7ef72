"""Undo, Relink and Delete, after something has happened to the downloaded files."""

import os

import pytest

from seedshelf.domain.errors import Refused
from seedshelf.domain.torrent import Phase, TorrentFile
from tests.support.world import FILM, FILM_TARGET, season


def fetch_again(world, download):
    """The client starts over, with a file that has its full size at once."""
    (source,) = world.sources()
    size = source.stat().st_size
    source.unlink()
    source.write_bytes(bytes(size))
    os.utime(source, (1, 1))
    world.client.set(download.hashes, phase=Phase.DOWNLOADING, finished=False, progress=0.02)


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("client_is_down", [False, True])
async def test_undo_keeps_the_last_copy_while_its_source_is_fetched_again(
    world, copy, client_is_down
):
    world.restart(copy=copy)
    download = await world.download()
    fetch_again(world, download)
    world.client.is_down = client_is_down
    with pytest.raises(Refused, match="last copy"):
        await world.act(download, "revert")

    world.client.is_down = False
    world.client.finish(download.hashes)  # It does not look at files that it has finished.
    with pytest.raises(Refused, match="last copy"):
        await world.act(download, "revert")

    world.sources()[0].unlink()
    world.client.finish(download.hashes)
    await world.act(download, "revert")
    assert world.shelf() == []


@pytest.mark.parametrize("copy", [False, True])
async def test_undo_needs_no_client_while_the_source_is_untouched(world, copy):
    world.restart(copy=copy)
    download = await world.download()
    world.client.is_down = True
    await world.act(download, "revert")
    assert world.shelf() == []


async def test_relink_waits_for_a_source_that_is_fetched_again(world):
    download = await world.download()
    (world.folder / FILM_TARGET).unlink()
    await world.audit()
    fetch_again(world, download)
    with pytest.raises(Refused, match="has not finished"):
        await world.act(download, "relink")

    world.client.finish(download.hashes)
    await world.act(download, "relink")
    await world.tick()
    assert world.shelf() == [FILM_TARGET]


async def test_the_library_has_the_only_copy_until_the_torrent_has_finished_again(world):
    download = await world.download()
    world.client.set(download.hashes, phase=Phase.MISSING_FILES, finished=False)
    await world.settle()
    fetch_again(world, download)
    await world.settle()
    view = await world.services.views.get(download.id)
    assert (view.download.state, view.live.progress) == ("orphaned", 0.02)
    world.client.finish(download.hashes)
    await world.settle()
    assert await world.state(download) == "done"


@pytest.mark.parametrize("action", ["revert", "relink"])
async def test_files_that_the_client_renamed_are_followed(world, action):
    download = await world.download(files=season())
    (world.folder / world.shelf()[0]).unlink()
    await world.audit()
    (top,) = world.client.held[0].save_path.iterdir()
    top.rename(top.with_name("tidy"))
    (files,) = world.client.contents.values()
    files[:] = [TorrentFile(file.path.replace(top.name, "tidy"), file.size) for file in files]

    await world.act(download, action)
    await world.tick()
    assert len(world.shelf()) == {"revert": 0, "relink": 2}[action]


async def test_an_approval_right_after_relink_finds_files_that_the_client_moved(world):
    download = await world.download()
    await world.act(download, "revert")
    moved = world.client.held[0].save_path.rename(world.folder / "moved")
    world.client.set(download.hashes, save_path=moved)
    for action in ("relink", "approve"):
        await world.act(download, action)
    world.client.is_down = True  # So that no poll brings the news first.
    await world.worker.tick()
    assert world.shelf() == [FILM_TARGET]


@pytest.mark.parametrize("by_way_of", ["the root", "the film's folder"])
async def test_delete_keeps_files_that_a_symlink_puts_into_the_library(world, by_way_of):
    (folder := world.folder / "pool/Salt Road (2021)").mkdir(parents=True)
    if by_way_of == "the root":
        world.movies.rmdir()
        world.movies.symlink_to(folder.parent)
    else:
        (world.movies / folder.name).symlink_to(folder)
    download = await world.send()
    world.client.put(download.hashes, folder)
    assert (await world.download()).state == "done"

    await world.act(download, "delete")
    await world.settle()
    assert (world.client.held, os.listdir(folder)) == ([], list(FILM))


async def test_delete_keeps_files_that_another_torrent_lists_under_another_path(world):
    download = await world.download()
    (other_name := world.folder / "other name").symlink_to(world.client.held[0].save_path)
    other = (await world.send("b")).hashes
    world.client.put(other, other_name, "theirs")
    world.client.give_metadata(other, FILM)

    await world.act(download, "delete", library=True)
    await world.settle()
    assert len(world.sources()) == 1
