import shutil
import sqlite3
from contextlib import closing

import pytest

from seedshelf.domain.download import Move, State
from seedshelf.domain.errors import StartupError, Unavailable
from seedshelf.domain.text import say
from seedshelf.store.schema import MIGRATIONS, migrate
from seedshelf.store.store import Store
from tests.support.simulated import Clock

CANCEL = Move(State.CANCELLED, say("Cancelled."))


async def test_the_database_itself_allows_one_active_download_a_hash(world):
    await world.send()
    twin = (
        "INSERT INTO downloads (state, infohash_v1, author, created_at, updated_at)"
        " SELECT 'review', infohash_v1, author, created_at, updated_at FROM downloads"
    )
    with pytest.raises(sqlite3.IntegrityError, match="UNIQUE"):
        await world.store.database.write(lambda db: db.execute(twin))


async def test_a_move_is_compare_and_set_along_the_table(world):
    download, move = await world.send(), world.store.downloads.move
    with pytest.raises(ValueError, match="not an allowed move"):
        await move(download, Move(State.DONE, say("Done.")))
    assert await move(download, CANCEL)
    assert await move(download, Move(State.DOWNLOADING, say("Late."))) is None
    assert await world.history(download) == ["catched", "cancelled"]


async def test_a_move_its_history_and_its_notice_stand_or_fall_together(world):
    download = await world.send()
    failed = Move(State.FAILED, say("Failed."), "qbit_add")
    with pytest.raises(ZeroDivisionError):
        await world.store.downloads.move(download, failed, "test", lambda db, moved: 1 / 0)
    assert (await world.history(download), await world.store.outbox.unrouted()) == (["catched"], [])


async def test_a_full_disk_refuses_a_send_and_loses_nothing(world):
    first, database = await world.send(), world.store.database
    await database.write(lambda db: db.execute("PRAGMA max_page_count = 1"))
    with pytest.raises(Unavailable, match="free space"):
        await world.send("b", context="x" * 60_000)
    await database.write(lambda db: db.execute("PRAGMA max_page_count = 100000"))
    assert (await world.send("b")).id == first.id + 1


@pytest.mark.parametrize(
    ("query", "found"), [("СВЕТ медный", 1), ("еж", 1), ("100%", 1), ("%", 1), ("_", 0), ("'", 0)]
)
async def test_search_ignores_case_and_takes_text_as_text(world, query, found):
    await world.send("a", "Медный свет")
    await world.send("b", "Ёжик 100%")
    assert len((await world.services.views.page([], query)).items) == found


def test_a_database_from_a_newer_version_is_refused_untouched(tmp_path):
    path = tmp_path / "seedshelf.db"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    with pytest.raises(StartupError, match="newer seedshelf"):
        Store(path, Clock())
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (path := tmp_path / "seedshelf.db").write_text("not a database " * 100)
    with pytest.raises(StartupError, match="is damaged"):
        Store(path, Clock())


@pytest.mark.parametrize("script", ["DROP TABLE search;", "DROP TABLE search; nonsense;"])
async def test_the_database_is_copied_before_a_migration_which_is_all_or_nothing(world, script):
    await world.send()
    world.close()
    path, folder = world.folder / "seedshelf.db", world.folder / "migrations"
    count = len(list(shutil.copytree(MIGRATIONS, folder).iterdir()))
    (folder / f"{count + 1:04}_next.sql").write_text(script)

    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        if "nonsense" in script:
            with pytest.raises(sqlite3.OperationalError):
                migrate(db, path, folder)
            assert db.execute("SELECT count(*) FROM search").fetchone() == (1,)
        else:
            migrate(db, path, folder)
        assert db.execute("PRAGMA user_version").fetchone()[0] == count + ("nonsense" not in script)
    with closing(sqlite3.connect(f"{path}.schema-{count}")) as copy:
        assert copy.execute("SELECT count(*) FROM search").fetchone() == (1,)
