"""Counters that a worker and its supervisor both see, and that outlive the worker's death."""

import mmap
from collections.abc import MutableSequence
from pathlib import Path
from typing import cast

REPLIES, STEPS, ACTIONS_BEGUN = range(3)

_SIZE = 3 * 8


def open_pulse(file: Path) -> MutableSequence[int]:
    with file.open("a+b") as stream:
        if not stream.tell():
            stream.write(bytes(_SIZE))
            stream.flush()
        return cast(MutableSequence[int], memoryview(mmap.mmap(stream.fileno(), _SIZE)).cast("q"))
