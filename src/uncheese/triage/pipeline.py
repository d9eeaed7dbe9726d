"""Turns the crashes and hangs that any search runs into, a map's too, into findings."""

import re
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from uncheese.hunt.plans import Plan
from uncheese.results import Finding, Results
from uncheese.runs import Ending, Fault, GameInfo, Inputs, Move, Outcome, Run
from uncheese.search.seeds import Lane, Seeds
from uncheese.search.task import Search, Task
from uncheese.triage.hangs import KnownHang
from uncheese.triage.once import Effort, Sighting
from uncheese.triage.shrink import deletions, shorter_holds

EFFORTS = {
    "crash": Effort(retries=4, shrinking_runs=200, recurrences=30, other_seeds=20),
    "hang": Effort(retries=2, shrinking_runs=60, recurrences=6, other_seeds=3),
}
MOST_FINDINGS = 20
MOST_OF_ONE_SYMPTOM = 4
MOST_WAITING = 1000
MOST_UNREADABLE_REASONS = 3
SECOND_LOOKS = 3
OTHER_ACTIONS = 8
KEPT_PASSES = 100

# What differs between copies of one message: addresses, positions, times and quoted values.
_DETAILS = re.compile(r"""0x[0-9a-fA-F]+|-?[\d.]+|'[^']*'|"[^"]*\"""")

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
    second_looks: int = 0  # owed to later copies, since the first did not come back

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
        carried = earlier.findings if earlier else []
        self._groups = [_accepted_group(each) for each in accepted if each.fault]
        self._groups += [_carried_group(each) for each in carried if each.fault]
        self._waiting: deque[Sighting] = deque()
        self._in_hand: Sighting | None = None
        self._hangs: list[KnownHang] = []
        self._passed: deque[Inputs] = deque(maxlen=KEPT_PASSES)
        self._unreadable: Counter[str] = Counter()
        self._cut_short = 0

    def next_task(self) -> Task[None] | None:
        while self._waiting and not self._in_hand:
            sighting = self._waiting.popleft()
            if not self._count_as_copy(sighting.outcome):
                self._in_hand = sighting
                return self._look_into(sighting)
        if self._in_hand and self._in_hand.kind == "hang":
            return None  # until it is known, the search would only pay for it again
        task = self._search.next_task()
        return task and self._watched(task)

    def results(self) -> Results:
        results = self._search.results()
        findings = [finding for finding in results.findings if not finding.fault]
        findings += filter(None, (group.finding() for group in self._groups))
        symptoms = {group.symptom for group in self._groups}
        for sighting in self._waiting:
            if _symptom_of(sighting.outcome) not in symptoms:
                symptoms.add(_symptom_of(sighting.outcome))
                findings.append(sighting.finding())
        notes = [f"{n:,} runs could not be judged. {why}" for why, n in self._unreadable.items()]
        if self._cut_short:
            notes.append(f"{self._cut_short:,} runs were stopped just short of a known hang.")
        return results.model_copy(update={"findings": findings, "notes": results.notes + notes})

    def see(self, run: Run, outcome: Outcome) -> None:
        if outcome.ending is Ending.UNREADABLE and outcome.fault:
            why = outcome.fault.message
            if why in self._unreadable or len(self._unreadable) < MOST_UNREADABLE_REASONS:
                self._unreadable[why] += 1
        elif outcome.faulted:
            if not self._count_as_copy(outcome) and len(self._waiting) < MOST_WAITING:
                self._waiting.append(_sighting_of(run, outcome))
        elif run.observe:
            played = Inputs(run.inputs.setup, outcome.played, run.inputs.parameters)
            self._passed.append(played)
            for hang in self._hangs:
                hang.see_pass(played)

    def _watched(self, task: Task[None]) -> Task[None]:
        outcomes = cast(list[Outcome], None)  # None starts a generator
        while True:
            try:
                runs = asked = task.send(outcomes)
            except StopIteration:
                return
            # Only a hunt watches its runs. A map's script is not ours to cut short.
            for hang in self._hangs:
                runs = [hang.avoid(run) if run.observe else run for run in runs]
            outcomes = list((yield runs))
            for index, (run, outcome) in enumerate(zip(runs, outcomes, strict=True)):
                self.see(run, outcome)
                if run is not asked[index] and outcome.ending is Ending.TRUNCATED:
                    self._cut_short += 1
                    outcomes[index] = replace(outcome, ending=Ending.HANG)

    def _group_for(self, outcome: Outcome) -> _Group | None:
        symptom, last = _symptom_of(outcome), _last_action(outcome.played)
        alike = [group for group in self._groups if group.symptom == symptom]
        same = [group for group in alike if group.last_action == last]
        same += [group for group in alike if group.at_any_action]
        if not same and len(alike) < MOST_OF_ONE_SYMPTOM and len(self._groups) < MOST_FINDINGS:
            return None
        return (same or alike or self._groups)[0]

    def _count_as_copy(self, outcome: Outcome) -> bool:
        group = self._group_for(outcome)
        if group is None or group.second_looks:
            return False
        group.copies += 1
        return True

    def _look_into(self, sighting: Sighting) -> Task[None]:
        group = self._group_for(sighting.outcome)
        if group:
            group.copies += 1
            group.second_looks -= 1
        else:
            last = _last_action(sighting.plan.moves)
            group = _Group(_symptom_of(sighting.outcome), last, sighting)
            self._groups.append(group)
        yield from _minimise(sighting)
        if sighting.recurs:
            group.sighting, group.second_looks = sighting, 0
            yield from self._characterise(group, sighting)
        elif group.sighting is sighting:
            group.at_any_action, group.second_looks = True, SECOND_LOOKS
        self._in_hand = None

    def _characterise(self, group: _Group, sighting: Sighting) -> Task[None]:
        yield from sighting.measure(self._seeds, EFFORTS[sighting.kind])
        group.last_action = _last_action(sighting.plan.moves)
        group.at_any_action = _needs_luck(sighting) or (yield from self._at_any_action(sighting))
        is_sure = sighting.plan.moves and sighting.successes == sighting.trials
        if sighting.kind == "hang" and is_sure:
            self._hangs.append(KnownHang(sighting.inputs_of(sighting.plan), self._passed))

    def _at_any_action(self, sighting: Sighting) -> Task[bool]:
        """A fault that also comes when another action is last is one fault, not one for each."""
        moves = sighting.plan.moves
        others = [name for name in self._actions if name != _last_action(moves)]
        for name in others[:OTHER_ACTIONS] if moves else ():
            other = sighting.plan.with_move(len(moves) - 1, Move(name, hold=moves[-1].hold))
            (outcome,) = yield [Run(sighting.inputs_of(other), sighting.seed, aside=True)]
            if sighting.is_same(outcome):
                return True
        return False


def _sighting_of(run: Run, outcome: Outcome) -> Sighting:
    return Sighting(
        "hang" if outcome.ending is Ending.HANG else "crash",
        Plan({}, outcome.played),
        run.seed,
        outcome,
        inputs_of=partial(_with_moves, run.inputs),
        is_same=partial(_shows, _symptom_of(outcome)),
    )


def _minimise(sighting: Sighting) -> Task[None]:
    plan, outcome = sighting.plan, sighting.outcome
    yield from sighting.minimise([_tails, *deletions(plan), shorter_holds], EFFORTS[sighting.kind])
    if sighting.kind == "hang" and sighting.plan != plan:
        # Shrinking did not wait out the timeout, so it may have ended on a run that is only slow.
        run = Run(sighting.inputs_of(sighting.plan), sighting.seed, new_process=True, aside=True)
        (last,) = yield [run]
        if sighting.is_same(last):
            sighting.outcome = last
        else:
            sighting.plan, sighting.outcome = plan, outcome


def _tails(plan: Plan) -> list[Plan]:
    """Most faults are down to the last few moves, and each recurrence costs a restart."""
    return [plan.with_moves(plan.moves[-size:]) for size in (1, 2, 4) if size < len(plan.moves)]


def _needs_luck(fault: Sighting | Finding) -> bool:
    """Then the seed picks its moment, and the action at that moment says little."""
    return 2 * fault.successes < fault.trials


def _accepted_group(finding: Finding) -> _Group:
    symptom, last = _symptom(finding.kind, finding.fault), _last_action(finding.actions)
    return _Group(symptom, last, at_any_action=finding.recurs is False or _needs_luck(finding))


def _carried_group(finding: Finding) -> _Group:
    return replace(_accepted_group(finding), earlier=finding, at_any_action=True)


def _symptom(ending: str, fault: Fault | None) -> Symptom:
    if fault is None or ending == Ending.HANG:
        return str(ending), None, ""
    return str(ending), fault.exit_status, _DETAILS.sub("#", fault.message)


def _symptom_of(outcome: Outcome) -> Symptom:
    return _symptom(outcome.ending, outcome.fault)


def _shows(symptom: Symptom, outcome: Outcome) -> bool:
    return _symptom_of(outcome) == symptom


def _with_moves(inputs: Inputs, plan: Plan) -> Inputs:
    return replace(inputs, actions=plan.moves)


def _last_action(moves: Sequence[Move]) -> str | None:
    return moves[-1].action if moves else None
