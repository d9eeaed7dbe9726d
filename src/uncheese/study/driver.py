"""Owns the clock: passes runs to the runner and outcomes to the search, and saves as it goes."""

import pickle
import time
import zlib
from collections import deque
from concurrent.futures import Future
from pathlib import Path
from typing import Protocol

from uncheese.errors import GameUnusable
from uncheese.results import Results
from uncheese.runner.pool import Runner
from uncheese.runs import Outcome, Run
from uncheese.study.course import Course, Entry, Tick, Told, code_fingerprint, run_digest
from uncheese.study.finding_files import write_finding_files
from uncheese.study.opening import unusable
from uncheese.study.records import Brief, Milestone, Probe, Status
from uncheese.study.store import Sample, Store

TICK_SECONDS = 0.2
SAVE_SECONDS = 1.0
FAULT_WINDOW = 40
MOST_FAULTS_IN_WINDOW = 37
KEPT_PROBES = 8


class Listener(Protocol):
    def notice(self, text: str) -> None: ...

    def progress(self, status: Status, results: Results) -> None: ...


class Driver:
    def __init__(
        self, folder: Path, store: Store, brief: Brief, status: Status, course: Course
    ) -> None:
        self._folder, self._store, self._brief = folder, store, brief
        self._status, self._course = status, course
        self._began = time.monotonic() - status.seconds
        self._results = store.require("results", Results)
        self._position = len(store.journal())
        self._entries: list[Entry] = []
        self._samples: list[Sample] = []
        self._milestones: list[Milestone] = []
        self._last_milestone: Milestone | None = None
        self._recent_faults: deque[bool] = deque(maxlen=FAULT_WINDOW)
        self._recent_successes: deque[Probe] = deque(maxlen=KEPT_PROBES)
        self._is_thinking = False

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def drive(self, runner: Runner, listener: Listener) -> None:
        """Until the budget is spent or the search has no more to ask. Saves however it ends."""
        try:
            self._loop(runner, listener)
            self._require_real_runs()
            self._status.state = "finished"
        except BaseException as error:
            self._status.state = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
            raise
        finally:
            self._save(final=True)

    def apply(self, entry: Entry) -> list[Run]:
        self._entries.append(entry)
        self._is_thinking = True
        runs = self._course.apply(entry, self._save_checkpoint)
        self._is_thinking = False
        return runs

    def _loop(self, runner: Runner, listener: Listener) -> None:
        scheduler, budget = self._course.scheduler, self._course.budget
        futures: deque[Future[Outcome]] = deque(map(runner.submit, scheduler.in_flight))
        next_tick = next_save = 0.0
        while futures and not budget.out_of_time:
            if self.seconds >= next_tick:
                next_tick = self.seconds + TICK_SECONDS
                if budget.limits.seconds is not None:
                    futures.extend(map(runner.submit, self.apply(Tick(self.seconds))))
                if self.seconds >= next_save:
                    began = self.seconds
                    self._save()
                    next_save = self.seconds + min(
                        max(SAVE_SECONDS, 20 * (self.seconds - began)), 3
                    )
                listener.progress(self._update_status(), self._results)
                continue
            try:
                outcome = futures[0].result(TICK_SECONDS)
            except TimeoutError:
                continue
            futures.popleft()
            futures.extend(map(runner.submit, self._tell(outcome)))

    def _tell(self, outcome: Outcome) -> list[Run]:
        run, number = self._course.scheduler.oldest, self._course.budget.runs + 1
        assert run is not None
        if not run.aside:
            self._recent_faults.append(outcome.faulted)
            if outcome.faulted and sum(self._recent_faults) > MOST_FAULTS_IN_WINDOW:
                raise unusable(outcome, "Nearly every run")
            ending, values = outcome.ending, run.inputs.parameters
            self._samples.append(
                Sample(number, run.seed, ending, outcome.steps, outcome.metric, values)
            )
            if outcome.success and not run.styles:
                self._recent_successes.append(
                    Probe.model_construct(inputs=run.inputs, seed=run.seed, digest=outcome.digest)
                )
        return self.apply(Told(run_digest(run), outcome))

    def _require_real_runs(self) -> None:
        """ "Nothing found" would mislead where nothing was tested."""
        tally = self._course.tally
        if tally.runs and tally.invalid == tally.runs:
            raise GameUnusable(f"The game called all {tally.runs} setups invalid. Check [setup].")
        if tally.runs and tally.invalid + tally.faults == tally.runs:
            raise GameUnusable("Every run faulted. `uncheese doctor` may say why.")

    def _update_status(self) -> Status:
        status, budget = self._status, self._course.budget
        status.limits, status.runs, status.steps = budget.limits, budget.runs, budget.steps
        status.seconds, status.tally = self.seconds, self._course.tally
        return status

    def _save(self, *, final: bool = False) -> None:
        # A search that was stopped in mid-thought cannot be asked, so its last answer stands.
        results = self._results if self._is_thinking else self._course.search.results()
        has_changed = results != self._results
        self._results = results.model_copy(deep=True) if has_changed else self._results
        self._note_milestone(final=final)
        with self._store.transaction():
            if self._entries:
                blob = zlib.compress(pickle.dumps(self._entries), 1)
                self._store.add_to_journal(self._position, blob)
            self._write_records(with_results=has_changed or final)
        self._position, self._entries = self._position + bool(self._entries), []
        if has_changed or final:
            write_finding_files(self._folder, self._brief, self._results)

    def _save_checkpoint(self, state: bytes) -> None:
        # Emptied first: were it stopped in between, a gap is noticed on resuming, an overlap not.
        self._position, self._entries = 0, []
        with self._store.transaction():
            self._store.put_checkpoint(code_fingerprint(), state)
            self._write_records(with_results=False)

    def _write_records(self, *, with_results: bool) -> None:
        store = self._store
        store.add_samples(self._samples)
        store.add_milestones(self._milestones)
        store.put(status=self._update_status())
        if self._recent_successes:
            store.put(recent_probes=list(self._recent_successes))
        if with_results:
            store.put(results=self._results)
        self._samples, self._milestones = [], []

    def _note_milestone(self, *, final: bool) -> None:
        status, results, last = self._update_status(), self._results, self._last_milestone
        claims = len(results.findings) + len(results.regions)
        if final or last is None or claims != last.claims or status.runs > 1.02 * last.runs:
            self._last_milestone = Milestone(
                runs=status.runs,
                steps=status.steps,
                seconds=status.seconds,
                successes=status.tally.successes,
                claims=claims,
                share=sum(region.share for region in results.regions),
                nearest=results.nearest.hint if results.nearest else None,
            )
            self._milestones.append(self._last_milestone)
