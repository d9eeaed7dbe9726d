"""Owns the clock: passes runs to the runner and outcomes to the search, and saves as it goes."""

import time
from collections import deque
from concurrent.futures import Future
from pathlib import Path
from typing import Protocol

from uncheese.results import Results
from uncheese.runner.pool import Runner
from uncheese.runs import Outcome, Run
from uncheese.study.course import Course, Entry, Tick, Told, code_fingerprint, pack, run_digest
from uncheese.study.finding_files import write_finding_files
from uncheese.study.health import Health
from uncheese.study.records import Brief, Milestone, Probe, Status
from uncheese.study.store import Sample, Store

TICK_SECONDS = 0.2
SAVE_SECONDS = (1.0, 3.0)  # the least and the most between saves
SAVING_SHARE = 0.05  # of the time, where those bounds allow
SLEEP_SECONDS = 60
KEPT_PROBES = 6  # of each sort


class Listener(Protocol):
    def notice(self, text: str) -> None: ...

    def progress(self, status: Status, results: Results) -> None: ...


class Clock:
    """Seconds of study. A long gap between two looks was a sleeping machine, and counts little."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._looked_at = seconds, time.monotonic()

    def read(self) -> float:
        now = time.monotonic()
        self._seconds += min(now - self._looked_at, SLEEP_SECONDS)
        self._looked_at = now
        return self._seconds


class Driver:
    def __init__(
        self, folder: Path, store: Store, brief: Brief, status: Status, course: Course
    ) -> None:
        self._folder, self._store, self._brief = folder, store, brief
        self._status, self._course = status, course
        self._clock, self._health = Clock(status.seconds), Health(course.tally)
        self._results = store.require("results", Results)
        self._position = store.journal_length()
        self._entries: list[Entry] = []
        self._samples: list[Sample] = []
        self._milestones: list[Milestone] = []
        self._last_milestone: Milestone | None = None
        # A run in a new process begins a proof, so these show whether what was found still plays.
        self._last_fresh: deque[tuple[Run, Outcome]] = deque(maxlen=KEPT_PROBES)
        self._last_successes: deque[tuple[Run, Outcome]] = deque(maxlen=KEPT_PROBES)
        self._is_thinking = False

    def drive(self, runner: Runner, listener: Listener) -> None:
        """Until the budget is spent or the search has no more to ask. Saves however it ends."""
        try:
            self._loop(runner, listener)
            self._health.check_at_end()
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
            if (now := self._clock.read()) >= next_tick:
                if budget.limits.seconds is not None:
                    futures.extend(map(runner.submit, self.apply(Tick(now))))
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
        run, number = self._course.scheduler.oldest, self._course.budget.runs + 1
        assert run is not None
        if not run.aside:
            self._health.check(outcome)
            ending, values = outcome.ending, run.inputs.parameters
            self._samples.append(
                Sample(number, run.seed, ending, outcome.steps, outcome.metric, values)
            )
            if run.fresh and not outcome.faulted:
                self._last_fresh.append((run, outcome))
            elif outcome.success:
                self._last_successes.append((run, outcome))
        return self.apply(Told(run_digest(run), outcome))

    def _update_status(self) -> Status:
        status, budget = self._status, self._course.budget
        status.limits, status.runs, status.steps = budget.limits, budget.runs, budget.steps
        status.seconds, status.tally = self._clock.read(), self._course.tally
        return status

    def _save_and_plan_next(self) -> float:
        began = self._clock.read()
        self._save()
        least, most = SAVE_SECONDS
        now = self._clock.read()
        return now + min(max((now - began) / SAVING_SHARE, least), most)

    def _save(self, *, final: bool = False) -> None:
        # A search that was stopped in mid-thought cannot be asked, so its last answer stands.
        results = self._results if self._is_thinking else self._course.search.results()
        has_changed = results != self._results
        self._results = results.model_copy(deep=True) if has_changed else self._results
        self._note_milestone(final=final)
        with self._store.transaction():
            if self._entries:
                self._store.add_to_journal(self._position, pack(self._entries))
            self._write_records()
            if has_changed or final:
                self._store.put(results=self._results)
        self._position, self._entries = self._position + bool(self._entries), []
        self._samples, self._milestones = [], []
        if has_changed or final:
            write_finding_files(self._folder, self._brief, self._results)

    def _save_checkpoint(self, state: bytes) -> None:
        # Dropped first: if this is cut short, a journal that ends early still resumes.
        self._position, self._entries = 0, []
        with self._store.transaction():
            self._store.put_checkpoint(code_fingerprint(), state)
            self._write_records()

    def _write_records(self) -> None:
        """Writing any of them twice does no harm."""
        store = self._store
        store.add_samples(self._samples)
        store.add_milestones(self._milestones)
        store.put(status=self._update_status())
        if recent := [*self._last_fresh, *self._last_successes]:
            store.put(recent_probes=[Probe.of(run, outcome) for run, outcome in recent])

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
