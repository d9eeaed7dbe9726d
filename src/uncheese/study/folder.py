"""A study's folder: made without ever overwriting another, and written by one process at a time."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from uncheese.errors import UsageError, writing_to
from uncheese.study.store import STORE_NAME

LOCK_NAME = ".lock"
DEFAULT_PARENT = Path("studies")


def make_folder(out: Path | None, name: str) -> Path:
    if out is not None:
        with writing_to(out):
            out.mkdir(parents=True, exist_ok=True)
        return out
    for number in itertools.count(1):
        folder = DEFAULT_PARENT / f"{name}-{number}"
        with writing_to(folder):
            DEFAULT_PARENT.mkdir(exist_ok=True)
            try:
                folder.mkdir()
            except FileExistsError:
                continue
        break
    return folder


def require_empty(folder: Path) -> None:
    if (folder / STORE_NAME).exists():
        raise UsageError(
            f"{folder} already holds a study. Choose another --out, or go on with it: "
            f"uncheese resume {folder}"
        )
    if folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise UsageError(f"{folder} is not empty. Choose a new folder for --out.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Holds a study's lock. The system lets go of it however the process ends."""
    lock = FileLock(folder / LOCK_NAME)
    with writing_to(folder):
        try:
            lock.acquire(timeout=0.5)  # `is_in_use` may hold it for a moment
        except Timeout:
            raise UsageError(f"{folder} is in use by another uncheese. Stop that first.") from None
    try:
        yield
    finally:
        lock.release()


def is_in_use(folder: Path) -> bool:
    try:
        with FileLock(folder / LOCK_NAME, blocking=False):
            return False
    except OSError as error:
        return isinstance(error, Timeout)
