"""Turns the crashes and hangs that any search runs into, a map's too, into findings."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from uncheese.hunt.once import Effort, Sighting
from uncheese.hunt.repertoire import Plan
from uncheese.hunt.shrinking import deletions, shorter_holds
from uncheese.results import Finding, Results
from uncheese.runs import Ending, Fault, GameInfo, Inputs, Move, Outcome, Run
from uncheese.search.protocol import Search, Task
from uncheese.search.seeds import Lane, Seeds

EFFORTS = {
    Ending.CRASH: Effort(retries=4, shrinking_runs=200, recurrences=30, other_seeds=20),
    Ending.HANG: Effort(retries=2, shrinking_runs=60, recurrences=4, other_seeds=2),
}
MOST_FINDINGS = 20
MOST_OF_ONE_SYMPTOM = 4
MOST_WAITING = 1000

Symptom = tuple[str, int | None, str]


@dataclass
class _Group:
    """Faults with one symptom, at one action or, if that made no difference, at any."""

    symptom: Symptom
    last_action: str | None
    sighting: Sighting | None = None
    earlier: Finding | None = None  # from a search that this one took over from
    at_any_action: bool = False
    copies: int = 0
    always_hangs: tuple[Move, ...] = ()  # moves that have never been seen to pass

    def finding(self) -> Finding | None:
        finding = self.sighting.finding() if self.sighting else self.earlier
        return finding and finding.model_copy(update={"copies": finding.copies + self.copies})


class FaultWatch:
    """A search that wraps another, and sees every outcome on its way there."""

    def __init__(
        self,
        search: Search,
        info: GameInfo,
        seed: int,
        earlier: Results | None = None,
        accepted: Sequence[Finding] = (),
    ) -> None:
        self._search, self._actions = search, info.actions or ()
        self._seeds = Seeds(seed, Lane.FAULTS)
        self._groups = [_group_of(each, None) for each in accepted if each.fault]
        self._groups += [
            _group_of(each, each) for each in (earlier.findings if earlier else ()) if each.fault
        ]
        self._waiting: deque[tuple[Run, Outcome]] = deque()
        self._is_busy = False
        self._unreadable: dict[str, int] = {}
        self._cut_short = 0

    def next_task(self) -> Task[None] | None:
        while self._waiting and not self._is_busy:
            run, outcome = self._waiting.popleft()
            if not self._count_as_copy(outcome):
                self._is_busy = True
                return self._look_into(run, outcome)
        task = self._search.next_task()
        return task and self._watched(task)

    def results(self) -> Results:
        results = self._search.results()
        own = [finding for finding in results.findings if not finding.fault]
        faults = list(filter(None, (group.finding() for group in self._groups)))
        notes = [
            f"{count:,} runs could not be judged. {why}" for why, count in self._unreadable.items()
        ]
        if self._cut_short:
            notes.append(f"{self._cut_short:,} runs were stopped just short of a known hang.")
        return results.model_copy(update={"findings": own + faults, "notes": results.notes + notes})

    def _watched(self, task: Task[None]) -> Task[None]:
        outcomes = cast(list[Outcome], None)  # None starts a generator
        while True:
            try:
                asked = task.send(outcomes)
            except StopIteration:
                return
            runs = [self._short_of_known_hangs(run) for run in asked]
            outcomes = list((yield runs))
            for index, (run, outcome) in enumerate(zip(runs, outcomes, strict=True)):
                self._see(run, outcome)
                if run is not asked[index] and outcome.ending is Ending.EXHAUSTED:
                    self._cut_short += 1
                    outcomes[index] = replace(outcome, ending=Ending.HANG)

    def _see(self, run: Run, outcome: Outcome) -> None:
        if outcome.ending is Ending.UNREADABLE and outcome.fault:
            why = outcome.fault.message
            if why in self._unreadable or len(self._unreadable) < 3:
                self._unreadable[why] = self._unreadable.get(why, 0) + 1
        elif not outcome.faulted:
            for group in self._groups:
                if group.always_hangs and _end_of(group.always_hangs, outcome.played):
                    group.always_hangs = ()
        elif not self._count_as_copy(outcome) and len(self._waiting) < MOST_WAITING:
            self._waiting.append((run, outcome))

    def _count_as_copy(self, outcome: Outcome) -> bool:
        symptom = _symptom(outcome.ending, outcome.fault)
        alike = [group for group in self._groups if group.symptom == symptom]
        last = _last_action(outcome.played)
        same = [group for group in alike if group.at_any_action or group.last_action == last]
        if not same and len(alike) < MOST_OF_ONE_SYMPTOM and len(self._groups) < MOST_FINDINGS:
            return False
        (same or alike or self._groups)[0].copies += 1
        return True

    def _look_into(self, run: Run, outcome: Outcome) -> Task[None]:
        symptom, effort = _symptom(outcome.ending, outcome.fault), EFFORTS[outcome.ending]
        sighting = Sighting(
            "hang" if outcome.ending is Ending.HANG else "crash",
            Plan({}, outcome.played),
            run.seed,
            outcome,
            inputs_of=partial(_with_moves, run.inputs),
            is_same=partial(_shows, symptom),
        )
        group = _Group(symptom, _last_action(outcome.played), sighting)
        self._groups.append(group)
        yield from sighting.pin_down([*deletions(sighting.plan), shorter_holds], effort)
        group.at_any_action = not sighting.recurs or (yield from self._at_any_action(sighting))
        yield from sighting.measure(self._seeds, effort)
        is_sure = sighting.recurs and sighting.successes == sighting.trials
        if sighting.kind == "hang" and is_sure and not run.inputs.parameters:
            group.always_hangs = sighting.plan.moves
        self._is_busy = False

    def _at_any_action(self, sighting: Sighting) -> Task[bool]:
        """A fault that comes whichever action is last is one fault, not one for each action."""
        moves = sighting.plan.moves
        others = [name for name in self._actions if name != _last_action(moves)]
        for name in others[:3] if moves else ():
            other = sighting.plan.with_move(len(moves) - 1, Move(name, hold=moves[-1].hold))
            (outcome,) = yield [Run(sighting.inputs_of(other), sighting.seed, aside=True)]
            if sighting.is_same(outcome):
                return True
        return False

    def _short_of_known_hangs(self, run: Run) -> Run:
        for group in self._groups:
            if end := group.always_hangs and _end_of(group.always_hangs, run.inputs.actions):
                inputs = replace(run.inputs, actions=run.inputs.actions[: end - 1])
                run = replace(run, inputs=inputs, styles=run.styles[: end - 1])
        return run


def _group_of(finding: Finding, reported: Finding | None) -> _Group:
    symptom, last = _symptom(finding.kind, finding.fault), _last_action(finding.actions)
    return _Group(symptom, last, earlier=reported, at_any_action=not finding.recurs)


def _symptom(ending: str, fault: Fault | None) -> Symptom:
    """Numbers in a message are mostly addresses, positions and times, which differ each time."""
    if fault is None or ending == Ending.HANG:
        return str(ending), None, ""
    return str(ending), fault.exit_status, re.sub(r"0x[0-9a-fA-F]+|-?[\d.]+", "#", fault.message)


def _shows(symptom: Symptom, outcome: Outcome) -> bool:
    return _symptom(outcome.ending, outcome.fault) == symptom


def _with_moves(inputs: Inputs, plan: Plan) -> Inputs:
    return replace(inputs, actions=plan.moves)


def _last_action(moves: Sequence[Move]) -> str | None:
    return moves[-1].action if moves else None


def _end_of(pattern: tuple[Move, ...], moves: tuple[Move, ...]) -> int:
    """How many moves it takes to complete the pattern, or 0 if they never do."""
    ends = range(len(pattern), len(moves) + 1)
    return next((end for end in ends if moves[end - len(pattern) : end] == pattern), 0)
