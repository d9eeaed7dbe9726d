"""Puts triage around any search, so that a map reports its crashes just as a hunt does."""

from collections import Counter
from typing import cast

from uncheese.results import CodeRun, Results
from uncheese.runs import Ending, Outcome, Purpose, Run
from uncheese.search.task import Search, Task
from uncheese.triage.pipeline import Triage

MOST_UNREADABLE_REASONS = 3


class TriagedSearch:
    """A search whose every outcome passes through triage on its way back."""

    def __init__(self, search: Search, triage: Triage) -> None:
        self._search, self.triage = search, triage
        self._unreadable: Counter[str] = Counter()
        earlier = triage.earlier.code
        self._ran, self._ran_ahead = set(earlier.plain), set(earlier.by_shortcuts)

    def next_task(self) -> Task[None] | None:
        task = self.triage.next_task()
        if task is None and self.triage.lets_search_go_on:
            task = self._search.next_task()
        return task and self._watched(task)

    def results(self) -> Results:
        results = self.triage.added_to(self._search.results())
        notes = [f"{n:,} runs could not be judged. {why}" for why, n in self._unreadable.items()]
        if cut_short := self.triage.hangs.runs_cut_short:
            notes.append(f"{cut_short:,} runs were stopped just short of a known hang.")
        code = CodeRun(plain=sorted(self._ran), by_shortcuts=sorted(self._ran_ahead - self._ran))
        return results.model_copy(update={"notes": results.notes + notes, "code": code})

    def see(self, run: Run, outcome: Outcome) -> None:
        """Takes a run, also one that was played before the search began."""
        if run.purpose is Purpose.LOOK_AHEAD:
            self._ran_ahead |= outcome.ran
            return
        self._ran |= outcome.ran
        if not run.uses_snapshots:
            self.triage.see(run, outcome)
        if outcome.ending is Ending.UNREADABLE and outcome.fault:
            why = outcome.fault.message
            if why in self._unreadable or len(self._unreadable) < MOST_UNREADABLE_REASONS:
                self._unreadable[why] += 1

    def _watched(self, task: Task[None]) -> Task[None]:
        hangs, outcomes = self.triage.hangs, cast(list[Outcome], None)  # None starts a generator
        while True:
            try:
                asked = task.send(outcomes)
            except StopIteration:
                return
            runs, outcomes = [hangs.avoid(run) for run in asked], []
            for wanted, run, outcome in zip(asked, runs, (yield runs), strict=True):
                self.see(run, outcome)
                outcomes.append(hangs.see(wanted, run, outcome))
