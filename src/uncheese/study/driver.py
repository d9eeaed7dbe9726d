"""Owns the clock: passes runs to the runner and outcomes to the search, and saves as it goes."""

import time
from collections import deque
from concurrent.futures import Future
from pathlib import Path
from typing import Protocol

from uncheese.errors import GameUnusable
from uncheese.results import Results
from uncheese.runner.pool import Runner
from uncheese.runs import Outcome, Run
from uncheese.study.finding_files import write_finding_files
from uncheese.study.journal import (
    ClockEvent,
    Event,
    Journal,
    OutcomeEvent,
    code_fingerprint,
    pack,
    run_digest,
)
from uncheese.study.preflight import unusable
from uncheese.study.records import ProgressPoint, ReferenceRun, RunCounts, Status, StudySpec
from uncheese.study.store import Sample, Store

TICK_SECONDS = 0.2
SAVE_SECONDS = (1.0, 3.0)  # the least and the most between saves
SAVING_SHARE = 0.05  # of the time, where those bounds allow
SLEEP_SECONDS = 60
KEPT_REFERENCE_RUNS = 6  # of each sort

LEAST_RUNS = 60  # since it started or resumed, before the share of faults is judged
MOST_FAULTS = 0.9
MOST_FAULTS_IN_A_ROW = 300  # a search may well dwell on a fault for a while
MOST_INVALID_FIRST = 5000


class Listener(Protocol):
    """Hears how a study goes while it runs."""

    def notice(self, text: str) -> None: ...

    def progress(self, status: Status, results: Results) -> None: ...


class Clock:
    """Counts a study's seconds.

    A long gap between two looks was a sleeping machine, and counts little.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds, self._looked_at = seconds, time.monotonic()

    def read(self) -> float:
        now = time.monotonic()
        self._seconds += min(now - self._looked_at, SLEEP_SECONDS)
        self._looked_at = now
        return self._seconds


class Driver:
    """Drives a study's search, and saves it."""

    def __init__(
        self, folder: Path, store: Store, spec: StudySpec, status: Status, journal: Journal
    ) -> None:
        self._folder, self._store, self._spec = folder, store, spec
        self._status, self._journal = status, journal
        self._clock, self._health = Clock(status.seconds), Health(journal.tally)
        self._results = store.require("results", Results)
        self._position = store.journal_length()
        self._events: list[Event] = []
        self._samples: list[Sample] = []
        self._progress_points: list[ProgressPoint] = []
        self._last_progress_point: ProgressPoint | None = None
        # A run in a new process begins a proof, so these show whether what was found still plays.
        self._last_in_new_process: deque[tuple[Run, Outcome]] = deque(maxlen=KEPT_REFERENCE_RUNS)
        self._last_successes: deque[tuple[Run, Outcome]] = deque(maxlen=KEPT_REFERENCE_RUNS)
        self._is_thinking = False

    def drive(self, runner: Runner, listener: Listener) -> None:
        """Runs until the budget is spent or the search has no more to ask.

        Saves however it ends.
        """
        try:
            self._loop(runner, listener)
            self._health.check_at_end()
            self._status.state = "finished"
        except BaseException as error:
            self._status.state = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
            raise
        finally:
            self._save(final=True)

    def apply(self, event: Event) -> list[Run]:
        self._events.append(event)
        self._is_thinking = True
        runs = self._journal.apply(event, self._save_checkpoint)
        self._is_thinking = False
        return runs

    def _loop(self, runner: Runner, listener: Listener) -> None:
        scheduler, budget = self._journal.scheduler, self._journal.budget
        futures: deque[Future[Outcome]] = deque(map(runner.submit, scheduler.in_flight))
        next_tick = next_save = 0.0
        while futures and not budget.out_of_time:
            if (now := self._clock.read()) >= next_tick:
                if budget.limits.seconds is not None:
                    futures.extend(map(runner.submit, self.apply(ClockEvent(now))))
                if now >= next_save:
                    next_save = self._save_and_plan_next()
                listener.progress(self._update_status(), self._results)
                next_tick = self._clock.read() + TICK_SECONDS
                continue
            try:
                outcome = futures[0].result(TICK_SECONDS)
            except TimeoutError:
                continue
            futures.popleft()
            futures.extend(map(runner.submit, self._tell(outcome)))

    def _tell(self, outcome: Outcome) -> list[Run]:
        run, number = self._journal.scheduler.oldest, self._journal.budget.runs + 1
        assert run is not None
        if not run.aside:
            self._health.check(outcome)
            ending, values = outcome.ending, run.inputs.parameters
            self._samples.append(
                Sample(number, run.seed, ending, outcome.steps, outcome.metric, values)
            )
            if run.new_process and not outcome.faulted:
                self._last_in_new_process.append((run, outcome))
            elif outcome.success:
                self._last_successes.append((run, outcome))
        return self.apply(OutcomeEvent(run_digest(run), outcome))

    def _update_status(self) -> Status:
        status, budget = self._status, self._journal.budget
        status.limits, status.runs, status.steps = budget.limits, budget.runs, budget.steps
        status.seconds, status.tally = self._clock.read(), self._journal.tally
        return status

    def _save_and_plan_next(self) -> float:
        began = self._clock.read()
        self._save()
        least, most = SAVE_SECONDS
        now = self._clock.read()
        return now + min(max((now - began) / SAVING_SHARE, least), most)

    def _save(self, *, final: bool = False) -> None:
        # A search that was stopped in mid-thought cannot be asked, so its last answer stands.
        results = self._results if self._is_thinking else self._journal.search.results()
        has_changed = results != self._results
        self._results = results.model_copy(deep=True) if has_changed else self._results
        self._note_progress_point(final=final)
        with self._store.transaction():
            if self._events:
                self._store.add_to_journal(self._position, pack(self._events))
            self._write_records()
            if has_changed or final:
                self._store.put(results=self._results)
        self._position, self._events = self._position + bool(self._events), []
        self._samples, self._progress_points = [], []
        if has_changed or final:
            write_finding_files(self._folder, self._spec, self._results)

    def _save_checkpoint(self, state: bytes) -> None:
        # Dropped first: if this is cut short, a journal that ends early still resumes.
        self._position, self._events = 0, []
        with self._store.transaction():
            self._store.put_checkpoint(code_fingerprint(), state)
            self._write_records()

    def _write_records(self) -> None:
        """Writes the samples, the progress and the status.

        Writing any of them twice does no harm.
        """
        store = self._store
        store.add_samples(self._samples)
        store.add_progress_points(self._progress_points)
        store.put(status=self._update_status())
        if recent := [*self._last_in_new_process, *self._last_successes]:
            store.put(recent_probes=[ReferenceRun.of(run, outcome) for run, outcome in recent])

    def _note_progress_point(self, *, final: bool) -> None:
        status, results, last = self._update_status(), self._results, self._last_progress_point
        claims = len(results.findings) + len(results.regions)
        if final or last is None or claims != last.claims or status.runs > 1.02 * last.runs:
            self._last_progress_point = ProgressPoint(
                runs=status.runs,
                steps=status.steps,
                seconds=status.seconds,
                successes=status.tally.successes,
                claims=claims,
                share=sum(region.share for region in results.regions),
                nearest=results.nearest.hint if results.nearest else None,
            )
            self._progress_points.append(self._last_progress_point)


class Health:
    """Ends a study whose game cannot be tested, where "nothing found" would mislead."""

    def __init__(self, tally: RunCounts) -> None:
        self._tally = tally
        self._runs = self._faults_in_a_row = 0

    def check(self, outcome: Outcome) -> None:
        """Takes each of the search's outcomes before the tally does."""
        tally = self._tally
        self._runs += 1
        if outcome.invalid:
            if tally.invalid == tally.runs >= MOST_INVALID_FIRST:
                self.check_at_end()
            return
        self._faults_in_a_row = self._faults_in_a_row + 1 if outcome.faulted else 0
        if self._faults_in_a_row >= MOST_FAULTS_IN_A_ROW:
            raise unusable(outcome, f"{MOST_FAULTS_IN_A_ROW} runs in a row")
        if outcome.faulted and self._runs >= LEAST_RUNS and tally.faults > MOST_FAULTS * tally.runs:
            raise unusable(outcome, "Nearly every run")

    def check_at_end(self) -> None:
        tally = self._tally
        if tally.runs and tally.invalid == tally.runs:
            raise GameUnusable(f"The game called all {tally.runs:,} setups invalid. Check [setup].")
        if tally.runs and tally.invalid + tally.faults == tally.runs:
            raise GameUnusable("Every run faulted. `uncheese doctor` may say why.")
