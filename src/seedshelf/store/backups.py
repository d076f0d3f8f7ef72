"""Backing the database up, and putting a backup back. Each raises `StartupError`."""

import sqlite3
from contextlib import closing
from pathlib import Path

from seedshelf.domain.errors import StartupError
from seedshelf.store.schema import copy_database, scripts_in

_FILES = ("", "-wal", "-shm")


def back_up(database: Path, file: Path) -> None:
    """An earlier backup is replaced, and nothing else is."""
    if not database.exists():
        raise StartupError(f"There is no database at {database} yet.")
    if file.exists() and (file.samefile(database) or _schema_of(file) is None):
        raise StartupError(f"{file} is there already, and is no earlier backup. Name another file.")
    try:
        copy_database(database, file)
    except OSError as error:
        raise StartupError(f"Can't write {file}: {error.strerror or error}.") from error


def restore(file: Path, database: Path, stamp: str) -> Path | None:
    """With no server running. Returns where the database that was there is now kept."""
    schema = _schema_of(file)
    if schema is None or (database.exists() and file.samefile(database)):
        raise StartupError(f"{file} is not a seedshelf backup, or is damaged. Nothing was changed.")
    if schema > len(scripts_in()):
        raise StartupError(f"{file} is from a newer seedshelf. Nothing was changed.")
    ready = database.with_name(f"{database.name}.restored")
    former = database.with_name(f"{database.name}.before-{stamp}")
    try:
        copy_database(file, ready)
        # A write-ahead log that stayed behind would be replayed into the restored database.
        for suffix in _FILES:
            if (present := Path(f"{database}{suffix}")).exists():
                present.rename(f"{former}{suffix}")
        ready.rename(database)
    except OSError as error:
        raise StartupError(f"Can't restore {file}: {error.strerror or error}.") from error
    return former if former.exists() else None


def _schema_of(file: Path) -> int | None:
    """None unless it is a sound database of ours."""
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.execute("SELECT infohash_v1 FROM downloads LIMIT 1")
            is_sound = db.execute("PRAGMA quick_check").fetchone()[0] == "ok"
            return int(db.execute("PRAGMA user_version").fetchone()[0]) if is_sound else None
    except sqlite3.Error:
        return None
