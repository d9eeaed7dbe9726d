"""Tells this user's own studies from others, by an HMAC under a key that never leaves the machine.

A study names code to run and holds pickles, so neither is touched unless its HMAC is right.
"""

import hmac
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_state_path

MAC_BYTES = 32


def mac_of(data: bytes) -> bytes:
    return hmac.digest(_key(user_state_path("uncheese", appauthor=False)), data, "sha256")


def with_mac(data: bytes) -> bytes:
    return mac_of(data) + data


def if_own(stored: bytes) -> bytes | None:
    """Returns the data that `with_mac` was given, or None if this user did not store it so."""
    mac, data = stored[:MAC_BYTES], stored[MAC_BYTES:]
    return data if hmac.compare_digest(mac, mac_of(data)) else None


@cache
def _key(folder: Path) -> bytes:
    """Reads the key, or makes it. Where none can be kept, one serves for this process alone."""
    file, new = folder / "study-key", secrets.token_bytes(MAC_BYTES)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if not file.exists():
            with NamedTemporaryFile(dir=folder) as draft:  # which only its owner can read
                draft.write(new)
                draft.flush()
                file.hardlink_to(draft.name)  # whole or not at all, and the first to come wins
    with suppress(OSError):
        return file.read_bytes() or new
    return new
