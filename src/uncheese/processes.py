"""Finds and ends the processes that a study started, orphans included, on any system.

Each is started with a mark in its environment, which its children inherit. Marks nest like paths,
so a study's mark covers its workers' marks, and a worker's covers its game's.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

import psutil

MARK_VARIABLE = "UNCHEESE_MARK"


def start_python(module: str, *args: str, **options: Any) -> "subprocess.Popen[bytes]":
    """Runs one of our modules out of reach of the terminal's Ctrl-C, which is ours to handle."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *args],  # -P: a game's files must not shadow ours
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )


def marked_environment(mark: str) -> dict[str, str]:
    return {**os.environ, MARK_VARIABLE: mark}


def kill_marked(mark: str) -> None:
    # Again until none is left, since one may start another while we look.
    for _ in range(20):
        doomed = _find_marked(mark)
        if not doomed:
            return
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()


def _find_marked(mark: str) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if f"{process.environ().get(MARK_VARIABLE)}/".startswith(f"{mark}/"):
                found.add(process)
                found.update(process.children(recursive=True))  # they may have cleared the mark
    return found


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status if status < 256 else hex(status)}"
    names = {member.value: member.name for member in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"
