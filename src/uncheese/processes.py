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


def new_mark(under: str) -> str:
    return f"{under}/{os.urandom(8).hex()}"


def marked_environment(mark: str) -> dict[str, str]:
    return {**os.environ, MARK_VARIABLE: mark}


def kill_marked(mark: str, leader: int | None = None) -> None:
    """Spares only the caller. `leader` has just died, and may have left a process group behind."""
    leaders = set() if leader is None else {leader}
    # Again until none is left, since one may start another while we look.
    for _ in range(20):
        processes = _living_processes()
        marked = [each for each in processes if _has_mark(each, mark)]
        leaders.update(each.pid for each in marked)
        # A child that cleared its environment is known by its parent, group or session.
        doomed = {each for each in processes if _follows(each, leaders)}.union(marked)
        for each in marked:
            with suppress(psutil.Error):
                doomed.update(each.children(recursive=True))
        doomed = doomed.intersection(processes) - {psutil.Process()}
        if not doomed:
            return
        for each in doomed:
            with suppress(psutil.Error):
                each.kill()


def _living_processes() -> list[psutil.Process]:
    living = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if sys.platform == "win32" or process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


def _has_mark(process: psutil.Process, mark: str) -> bool:
    with suppress(psutil.Error, OSError):
        return f"{process.environ().get(MARK_VARIABLE)}/".startswith(f"{mark}/")
    return False


def _follows(process: psutil.Process, leaders: set[int]) -> bool:
    if sys.platform != "win32":
        with suppress(OSError):
            return os.getpgid(process.pid) in leaders or os.getsid(process.pid) in leaders
    return False


def crash_quietly() -> None:
    """For this process and its children: a night of crashes must leave no dumps or dialogs."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.SetErrorMode(msvcrt.SEM_FAILCRITICALERRORS | msvcrt.SEM_NOGPFAULTERRORBOX)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status if status < 256 else hex(status)}"
    names = {member.value: member.name for member in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"
