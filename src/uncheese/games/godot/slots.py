"""Gives each game process a clean copy of its own, to which it may write as it likes.

A copy is kept in a numbered slot, and the next process to take that slot repairs only what differs.
"""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

FILES = Path("files")  # in a mirror and in a slot, the project with the folders above it
LONG_AGO = 1_000_000_000  # as a file's time

Listing = dict[str, list[int]]  # by path, parents first: a file's size and time, or nothing


@contextmanager
def clean_copy(mirror: Path, read_listing: Callable[[], Listing]) -> Iterator[Path]:
    """Yields a folder that holds the mirror's `FILES`, and nothing else."""
    with _free_slot(mirror / "slots") as folder:
        listing, wanted = None, read_listing()
        while listing != wanted:  # another command may update the mirror meanwhile
            listing = wanted
            try:
                _repair(folder, mirror, listing)
            except FileNotFoundError:
                if read_listing() == listing:
                    raise
            wanted = read_listing()
        yield folder


def listing_of(folder: Path, inner: str = FILES.name) -> Listing:
    """Lists a folder within another, less what only the editor reads. It follows no link."""
    listing: Listing = {inner: []}
    with os.scandir(folder / inner) as entries:
        for entry in entries:
            name = f"{inner}/{entry.name}"
            if not entry.is_dir(follow_symlinks=False):
                status = entry.stat(follow_symlinks=False)
                listing[name] = [status.st_size, status.st_mtime_ns]
            elif not name.endswith("/.godot/editor"):
                listing |= listing_of(folder, name)
    return listing


def make_old(folder: Path) -> None:
    """Backdates a folder, since the add-on must keep looking into any that is seconds old."""
    os.utime(folder, (LONG_AGO, LONG_AGO))


def remove(path: Path) -> None:
    """Deletes whatever is there, if anything is."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        with suppress(PermissionError):
            path.unlink()
            return
        path.chmod(0o600)  # Windows deletes no file that a game has made read-only
        path.unlink()


@contextmanager
def _free_slot(slots: Path) -> Iterator[Path]:
    """Yields the folder of the first slot that is not in use. A lock ends with its process."""
    for number in count():
        slot = slots / str(number)
        slot.mkdir(parents=True, exist_ok=True)
        lock = FileLock(slots / f"{number}.lock", thread_local=False)
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            continue
        with held:
            if folder := _taken_over(slot):
                yield folder
                return


def _taken_over(slot: Path) -> Path | None:
    """Moves a slot's files to a new folder, since a killed study's game may still be writing.

    Returns None while that is so on Windows, which does not move files that are in use.
    """
    others, folder = list(slot.iterdir()), slot / secrets.token_hex(3)
    folder.mkdir()
    try:
        for files in [other / FILES for other in others if (other / FILES).is_dir()][:1]:
            files.rename(folder / FILES)
    except PermissionError:
        return None
    for other in others:
        shutil.rmtree(other, ignore_errors=True)
    (folder / FILES).mkdir(exist_ok=True)
    return folder


def _repair(folder: Path, mirror: Path, wanted: Listing) -> None:
    found = listing_of(folder)
    for name in reversed(found):
        if found[name] != wanted.get(name):
            remove(folder / name)
    for name, stamp in wanted.items():
        if found.get(name) != stamp:
            _copy(mirror / name, folder / name)
    for name in (name for name, stamp in wanted.items() if not stamp):
        make_old(folder / name)


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        target.mkdir()
        return
    if source.parent.parts[-2:] == (".godot", "imported"):  # large, and no game writes there
        with suppress(OSError):
            target.hardlink_to(source)
            return
    shutil.copy2(source, target)
