"""A process that outlives a study just long enough to clean up, however the study ended."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from uncheese.errors import writing_to
from uncheese.processes import APART, PYTHON_VARIABLES, kill_tagged, new_tag, python_command

DELETE_SECONDS = 10


class Reaper:
    """Ends a study's processes and deletes its temporary files when the study is gone.

    It waits for its input to close, which even `kill -9` does.
    """

    def __init__(self) -> None:
        self.tag = new_tag("study")
        with writing_to("the folder for temporary files"):
            self.folder = Path(tempfile.mkdtemp(prefix="uncheese-"))
        self._process = subprocess.Popen(
            python_command(__name__, self.tag, str(self.folder)),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | PYTHON_VARIABLES,
            **APART,
        )

    def close(self) -> None:
        self._process.communicate(b"\n")  # a fork of the caller may hold the pipe open


def _delete(folder: Path) -> None:
    """Deletes a folder. On Windows, that fails until the last process has let go of its files."""
    deadline = time.monotonic() + DELETE_SECONDS
    shutil.rmtree(folder, ignore_errors=True)
    while folder.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.readline()
    kill_tagged(sys.argv[1])
    _delete(Path(sys.argv[2]))
