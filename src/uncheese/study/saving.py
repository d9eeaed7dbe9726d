"""Drives a study's search through its journal, and saves it as it goes."""

from collections import deque
from typing import Protocol

from uncheese.errors import FileInUse
from uncheese.results import Results
from uncheese.runner.pool import Runner
from uncheese.runs import Outcome, Run
from uncheese.study.driver import Driver
from uncheese.study.finding_files import write_finding_files
from uncheese.study.health import Health, require_played, require_read
from uncheese.study.journal import (
    ClockEvent,
    Event,
    Journal,
    OutcomeEvent,
    as_counted,
    code_fingerprint,
    pack,
    run_digest,
)
from uncheese.study.records import ProgressPoint, ReferenceRun, Status, StudySpec
from uncheese.study.store import Sample, Store

SAVE_SECONDS = (1.0, 3.0)  # the least and the most between saves
SAVING_SHARE = 0.05  # of the time, where those bounds allow
KEPT_REFERENCE_RUNS = 6  # of each sort

_WITH_FILES = ("findings", "routes", "regions", "recommended")


class Listener(Protocol):
    """Hears how a study goes while it runs."""

    def notice(self, text: str) -> None: ...

    def progress(self, status: Status, results: Results) -> None: ...


class StudyDriver(Driver):
    """A driver whose every event goes into the study's journal."""

    def __init__(
        self, store: Store, spec: StudySpec, status: Status, journal: Journal, listener: Listener
    ) -> None:
        super().__init__(journal.scheduler, status.seconds)
        self._store, self._spec, self._status = store, spec, status
        self._journal, self._listener = journal, listener
        self._health = Health(journal.tally)
        self._next_save = 0.0
        self._results = store.results()
        self._position = store.journal_length()
        self._events: list[Event] = []
        self._samples: list[Sample] = []
        self._progress_points: list[ProgressPoint] = []
        self._last_progress_point: ProgressPoint | None = None
        # A run in a new process is part of a proof, so these show whether a finding still plays.
        self._last_in_new_process: deque[tuple[Run, Outcome]] = deque(maxlen=KEPT_REFERENCE_RUNS)
        self._last_successes: deque[tuple[Run, Outcome]] = deque(maxlen=KEPT_REFERENCE_RUNS)
        self._runner: Runner | None = None
        self._earlier_starts = status.starts
        self._is_thinking = False
        self._has_stale_files = False

    def drive(self, runner: Runner) -> None:
        """Runs the study to its end, and saves it however that comes."""
        status, journal = self._status, self._journal
        status.state, status.stop_reason = "running", None
        self._runner = runner
        try:
            super().drive(runner)
            results = journal.search.results()
            if not (results.findings and self._spec.ways):  # whose first runs may all find it
                self._health.check_at_end()
            if self._spec.verb == "scan":
                require_played(results, journal.budget)
            require_read(results)
            # The budget may have ended while the last finding was being shrunk.
            has_enough = journal.search.triage.has_enough and self.scheduler.at_rest
            status.state = "finished"
            status.stop_reason = "max_findings" if has_enough else journal.budget.nearest_limit
        except BaseException as error:
            status.state = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
            raise
        finally:
            self._save(final=True)

    def apply(self, event: Event) -> list[Run]:
        self._events.append(event)
        self._is_thinking = True
        runs = self._journal.apply(event, self._save_checkpoint)
        self._is_thinking = False
        return runs

    def tick(self, seconds: float) -> list[Run]:
        is_timed = self._journal.budget.limits.seconds is not None
        runs = self.apply(ClockEvent(seconds)) if is_timed else []
        if seconds >= self._next_save:
            self._next_save = self._save_and_plan_next()
        self._listener.progress(self._update_status(), self._results)
        return runs

    def tell(self, outcome: Outcome) -> list[Run]:
        run, number = self.scheduler.oldest, self._journal.budget.runs + 1
        assert run is not None
        if run.is_sample:
            self._health.check(outcome)
            self._samples.append(Sample.of(number, run, as_counted(run, outcome)))
            if run.new_process and not outcome.faulted:
                self._last_in_new_process.append((run, outcome))
            elif outcome.success and not run.uses_snapshots:
                self._last_successes.append((run, outcome))
        return self.apply(OutcomeEvent(run_digest(run), outcome))

    def _update_status(self) -> Status:
        status, budget = self._status, self._journal.budget
        status.limits, status.runs, status.steps = budget.limits, budget.runs, budget.steps
        status.seconds, status.tally = self.clock.read(), self._journal.tally
        status.starts = self._earlier_starts + (self._runner.starts if self._runner else 0)
        return status

    def _save_and_plan_next(self) -> float:
        began = self.clock.read()
        self._save()
        least, most = SAVE_SECONDS
        now = self.clock.read()
        return now + min(max((now - began) / SAVING_SHARE, least), most)

    def _save(self, *, final: bool = False) -> None:
        # A search that was stopped in mid-thought cannot be asked, so its last answer stands.
        results = self._results if self._is_thinking else self._journal.search.results()
        has_changed = results != self._results
        has_news = has_changed and any(
            getattr(results, name) != getattr(self._results, name) for name in _WITH_FILES
        )
        self._results = results.model_copy(deep=True) if has_changed else self._results
        self._note_progress_point(final=final)
        with self._store.transaction():
            if self._events:
                self._store.add_to_journal(self._position, pack(self._events))
            self._write_records()
            if has_changed or final:
                self._store.put_results(self._results)
        self._position, self._events = self._position + bool(self._events), []
        self._samples, self._progress_points = [], []
        if has_news or final or self._has_stale_files:
            self._write_finding_files(final=final)

    def _write_finding_files(self, *, final: bool) -> None:
        """Writes them, or leaves them for the next save if another program has one open."""
        self._has_stale_files = False
        try:
            write_finding_files(self._store.folder, self._spec, self._results)
        except FileInUse as error:
            self._has_stale_files = True
            if final:
                self._listener.notice(advice_on(error))

    def _save_checkpoint(self, state: bytes) -> None:
        # Dropped first: if this is cut short, a journal that ends early still resumes.
        self._position, self._events = 0, []
        with self._store.transaction():
            self._store.put_checkpoint(code_fingerprint(), state)
            self._write_records()

    def _write_records(self) -> None:
        """Writes the samples, the progress and the status. Doing so twice does no harm."""
        store = self._store
        store.add_samples(self._samples)
        store.add_progress_points(self._progress_points)
        store.put(status=self._update_status())
        if recent := [*self._last_in_new_process, *self._last_successes]:
            store.put(recent_probes=[ReferenceRun.of(run, outcome) for run, outcome in recent])

    def _note_progress_point(self, *, final: bool) -> None:
        status, results, last = self._update_status(), self._results, self._last_progress_point
        claims = len(results.findings) + len(results.regions)
        gain = next((each.advantage.estimate for each in results.findings if each.advantage), None)
        if (
            final
            or last is None
            or (claims, gain) != (last.claims, last.gain)
            or status.runs > 1.02 * last.runs
        ):
            self._last_progress_point = ProgressPoint(
                runs=status.runs,
                steps=status.steps,
                seconds=status.seconds,
                successes=status.tally.successes,
                claims=claims,
                share=results.share,
                nearest=results.nearest.hint if results.nearest else None,
                gain=gain,
            )
            self._progress_points.append(self._last_progress_point)


def advice_on(error: FileInUse) -> str:
    """Returns what to tell a user whose study has ended with one of its files unwritten."""
    return f"{error} Then `uncheese resume` writes it."
