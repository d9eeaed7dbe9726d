"""A process that outlives a study just long enough to clean up, however the study ended."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from uncheese.errors import writing_to
from uncheese.processes import kill_tagged, new_tag, start_python


class Reaper:
    """Ends a study's processes when the study is gone.

    It waits for its input to close, which even `kill -9` does.
    """

    def __init__(self) -> None:
        self.tag = new_tag("study")
        with writing_to("the folder for temporary files"):
            self.folder = Path(tempfile.mkdtemp(prefix="uncheese-"))
        self._process = start_python(
            __name__,
            self.tag,
            str(self.folder),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def close(self) -> None:
        self._process.communicate(b"\n")  # a fork of the caller may hold the pipe open


if __name__ == "__main__":
    sys.stdin.readline()
    kill_tagged(sys.argv[1])
    shutil.rmtree(sys.argv[2], ignore_errors=True)
