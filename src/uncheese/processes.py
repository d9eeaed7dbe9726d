"""Starts processes so that they can be ended with all that they start, orphans included.

On Windows, each is put in a job object. Elsewhere, it is known by a tag in its environment, which
its children inherit. Tags nest like paths, so a study's tag covers its workers' tags, and a
worker's covers its game's.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

import psutil

TAG_VARIABLE = "UNCHEESE_TAG"
SCRATCH_VARIABLE = "UNCHEESE_SCRATCH"  # a folder that is deleted when the study ends

# Options for a process that neither Ctrl-C, Ctrl-Break nor the closing of the terminal reaches.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    from uncheese.windows_jobs import Job

    APART = {"creationflags": subprocess.CREATE_NO_WINDOW}  # a hidden console of its own

# On Windows, a virtual environment's Python is only a launcher, which starts the real one in a job
# of its own. Like `multiprocessing`, we start the real one, and tell it its environment.
_PYTHON = sys.executable
PYTHON_VARIABLES: dict[str, str] = {}
if sys.platform == "win32" and sys.prefix != sys.base_prefix:
    _PYTHON = getattr(sys, "_base_executable")  # noqa: B009
    PYTHON_VARIABLES = {"__PYVENV_LAUNCHER__": sys.executable}

_CREATE_SUSPENDED = 4
_WINDOWS_FAULTS = {
    0xC0000005: "an access violation",
    0xC000001D: "an illegal instruction",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC0000374: "a corrupt heap",
    0xC0000409: "an abort",
}


class ProcessTree:
    """A process, with all that it starts."""

    def __init__(
        self, command: list[str] | str, tag: str, variables: dict[str, str], **options: Any
    ) -> None:
        """Starts the process. The options are those of `subprocess.Popen`."""
        self._tag = tag
        options["env"] = {**os.environ, **variables, TAG_VARIABLE: tag}
        if sys.platform == "win32":
            self._job = Job()
            # It must start nothing before it is in the job.
            options["creationflags"] = options.get("creationflags", 0) | _CREATE_SUSPENDED
        self.process: subprocess.Popen[bytes] = subprocess.Popen(command, **options)
        if sys.platform == "win32":
            try:
                self._job.add(self.process.pid)
                psutil.Process(self.process.pid).resume()
            except BaseException:
                self.process.kill()
                raise

    def kill(self, *, is_long_dead: bool = False) -> None:
        """Ends all that is left of the tree. Any thread may call it.

        If the first process `is_long_dead`, its id may be another's by now, and is not used.
        """
        if sys.platform == "win32":
            self._job.kill()
        else:
            kill_tagged(self._tag, None if is_long_dead else self.process.pid)
        self.process.kill()


def python_command(module: str, *args: str) -> list[str]:
    """Returns the command that runs one of our modules. It needs `PYTHON_VARIABLES`."""
    return [_PYTHON, "-P", "-m", module, *args]  # -P: a game's files must not shadow ours


def new_tag(under: str) -> str:
    return f"{under}/{os.urandom(8).hex()}"


def kill_tagged(tag: str, leader: int | None = None) -> None:
    """Ends every process with this tag but the caller.

    `leader` has just died, and may have left a process group behind.
    """
    if sys.platform == "win32":
        return  # where the jobs end them
    leaders = set() if leader is None else {leader}
    # Again until none is left, since one may start another while we look.
    for _ in range(20):
        processes = _living_processes()
        tagged = [each for each in processes if _has_tag(each, tag)]
        leaders.update(each.pid for each in tagged)
        # A child that cleared its environment is known by its parent, group or session.
        doomed = {each for each in processes if _follows(each, leaders)}.union(tagged)
        for each in tagged:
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
            if process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


def _has_tag(process: psutil.Process, tag: str) -> bool:
    with suppress(psutil.Error, OSError):
        return f"{process.environ().get(TAG_VARIABLE)}/".startswith(f"{tag}/")
    return False


def _follows(process: psutil.Process, leaders: set[int]) -> bool:
    if sys.platform != "win32":
        with suppress(OSError):
            return os.getpgid(process.pid) in leaders or os.getsid(process.pid) in leaders
    return False


def crash_quietly() -> None:
    """Turns off core dumps and crash dialogs for this process and its children."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.SetErrorMode(msvcrt.SEM_FAILCRITICALERRORS | msvcrt.SEM_NOGPFAULTERRORBOX)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def describe_exit(status: int) -> str:
    if status >= 0:
        cause = f" ({_WINDOWS_FAULTS[status]})" if status in _WINDOWS_FAULTS else ""
        return f"exited with status {status if status < 256 else hex(status)}{cause}"
    names = {member.value: member.name for member in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"
