"""The small files in the data folder by which commands find the running server."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seedshelf.config.settings import Settings
from seedshelf.domain.errors import StartupError


def create(data_dir: Path) -> None:
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StartupError(f"Can't create data_dir {data_dir}: {error.strerror}.") from error


@contextmanager
def exclusive(data_dir: Path) -> Iterator[None]:
    """The kernel drops the lock however the process ends."""
    create(data_dir)
    try:
        lock = (data_dir / "lock").open("a")
    except OSError as error:
        raise StartupError(f"Can't use data_dir {data_dir}: {error.strerror}.") from error
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise StartupError(f"Another seedshelf is already running on {data_dir}.") from error
        yield


def is_in_use(data_dir: Path) -> bool:
    try:
        with (data_dir / "lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def read_api_key(settings: Settings) -> str | None:
    if settings.server.api_key:
        return settings.server.api_key.get_secret_value()
    try:
        return (settings.data_dir / "api_key").read_text().strip() or None
    except OSError:
        return None


def ensure_api_key(settings: Settings) -> str:
    if key := read_api_key(settings):
        return key
    key = secrets.token_urlsafe(32)
    write_private(settings.data_dir / "api_key", key + "\n")
    return key


def local_url(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def write_address(data_dir: Path, url: str) -> None:
    write_private(data_dir / "address", url + "\n")


def read_address(settings: Settings) -> str:
    try:
        return (settings.data_dir / "address").read_text().strip()
    except OSError:
        return local_url(settings.server.host, settings.server.port)


def write_private(path: Path, text: str) -> None:
    partial = path.with_name(f".{path.name}.partial")
    descriptor = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with open(descriptor, "w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(descriptor)
    partial.replace(path)
