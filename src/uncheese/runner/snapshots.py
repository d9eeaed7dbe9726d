"""Packs a moment of a run into bytes, which any worker can go on from."""

import pickle
from typing import Any, NamedTuple

import zstandard

from uncheese.games.interface import GameFault, StepResult
from uncheese.runs import State

LARGE_BYTES = 16_384  # a larger one is compressed, since it is mostly a dump of sparse memory

_COMPRESSOR, _DECOMPRESSOR = zstandard.ZstdCompressor(level=1), zstandard.ZstdDecompressor()


class Saved(NamedTuple):
    """The game's own snapshot, with what the scenario's formulas can see of the run."""

    game: Any
    result: StepResult
    start: State
    step: int
    moves: int
    memory: dict[str, Any]  # of the oracles


def pack(saved: Saved) -> bytes:
    try:
        data = pickle.dumps(saved)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise GameFault(f"what save() returned cannot be pickled: {error}") from None
    return _COMPRESSOR.compress(data) if len(data) > LARGE_BYTES else data


def unpack(snapshot: bytes) -> Saved:
    is_compressed = snapshot.startswith(zstandard.FRAME_HEADER)
    saved: Saved = pickle.loads(_DECOMPRESSOR.decompress(snapshot) if is_compressed else snapshot)
    return saved
