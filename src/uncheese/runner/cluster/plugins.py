"""The parts of a study that run inside Dask: on each worker, and on the scheduler."""

import asyncio
import os
import pickle
import signal
import threading
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Scheduler, SchedulerPlugin, WorkerPlugin, get_worker

from uncheese.errors import GameUnusable
from uncheese.runner.worker import Closed, WorkerGroup
from uncheese.runs import GameInfo, Outcome, Run
from uncheese.scenario import Scenario
from uncheese.scenario.file import scenario_from

FOLDER_VARIABLE = "UNCHEESE_GAME_FOLDER"
SHUTDOWN_SECONDS = 3

# SIGHUP, SIGINT, SIGKILL and SIGTERM, and Windows's status for a console or session that closes.
_KILLED_FROM_OUTSIDE = {-1, -signal.SIGINT, -9, -signal.SIGTERM, 0xC000013A, 0x40010004}


class GamesPlugin(WorkerPlugin):
    """Holds a study's games on one Dask worker. Dask hands it to those that join later too."""

    idempotent = True

    def __init__(self, scenario: Scenario) -> None:
        # As plain data, since the machine may run another system.
        self._table, self._folder = scenario.as_table(), str(scenario.folder)
        self._version = version("uncheese")

    def setup(self, worker: Any) -> None:
        self._size: int = worker.state.nthreads
        self._group: WorkerGroup | None = None
        self._is_dismissed = False
        self._lock = threading.Lock()

    async def teardown(self, worker: Any) -> None:
        await asyncio.to_thread(self._dismiss)

    def group(self) -> WorkerGroup:
        with self._lock:
            if self._is_dismissed:
                raise Closed("The study has left this machine.")
            self._group = self._group or WorkerGroup(
                self._scenario(), self._size, adapts_timeout=True
            )
            return self._group

    def _scenario(self) -> Scenario:
        if (here := version("uncheese")) != self._version:
            raise GameUnusable(f"It has uncheese {here}. Install {self._version} there.")
        folder = Path(os.environ.get(FOLDER_VARIABLE) or self._folder).resolve()
        if not folder.is_dir():
            raise GameUnusable(
                f"It has no folder {folder}. Copy the scenario's folder there, or set "
                f"{FOLDER_VARIABLE} for `dask worker` to where the copy is."
            )
        return scenario_from(self._table, "the study's scenario").located(folder)

    def _dismiss(self) -> None:
        with self._lock:
            self._is_dismissed = True
            if self._group:
                self._group.close()


def play_batch(study: str, slot: int, batch: bytes) -> bytes:
    """Plays a batch on one slot, and returns the replies and how often it started the game.

    It takes and gives pickles, which Dask does not search for other tasks.
    """
    machine = get_worker().plugins.get(study)
    if not isinstance(machine, GamesPlugin):
        raise Closed("The study has left this machine.")
    group = machine.group()
    starts = group.workers[slot].starts
    replies = [_reply(group, slot, run, generation) for run, generation in pickle.loads(batch)]
    return pickle.dumps((replies, group.workers[slot].starts - starts))


def _reply(group: WorkerGroup, slot: int, run: Run | None, generation: int) -> GameInfo | Outcome:
    if run is None:
        return group.workers[slot].start()
    outcome = group.workers[slot].play([run], generation)
    # A machine that shuts down may kill the game before it kills us.
    is_suspect = outcome.fault and outcome.fault.exit_status in _KILLED_FROM_OUTSIDE
    if is_suspect and group.closed.wait(SHUTDOWN_SECONDS):
        raise Closed("The machine is shutting down.")
    return outcome


class CleanupPlugin(SchedulerPlugin):
    """Ends a study's games on every machine once its client is gone, however it went."""

    idempotent = True

    def __init__(self, study: str, client: str) -> None:
        self._study, self._client = study, client

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self._study)
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._study)
