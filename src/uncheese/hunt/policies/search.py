"""Evolves policies. Each is screened on logged turns before it plays a step."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from uncheese.cells import HINT
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import GROWTH, Explorer
from uncheese.explore.roles import SMALL_STATE
from uncheese.hunt.nearness import BEST_MISS, Nearness
from uncheese.hunt.policies.lessons import Lessons
from uncheese.hunt.policies.log import TurnLog, Turns
from uncheese.hunt.policies.mutators import MUTATORS, Material, new_policy
from uncheese.hunt.policies.splits import SplitWriter
from uncheese.hunt.race import FEW, MOST_ENTRANTS, RACED_RUNS, Entrant, Race
from uncheese.runs import Patience, PolicyRule
from uncheese.search.plans import Plan
from uncheese.search.task import Task

MOST_RULES = 5  # that a player could learn
REMEMBERED = 200  # policies, that have been drawn or tried
STEPS_A_DRAW = 6  # a draw takes about as long as these steps of a quick game
STEPS_A_STUDY = 150  # that policies play between two studies, which take far longer
LEAST_PATIENCE = 6  # turns with no new state


class Shortlist:
    """Policies that have been drawn, with those that play alike on logged turns counted as one.

    One that is drawn often is a plain one that the log speaks for, so it is played first.
    """

    def __init__(self, tried: Iterable[int] = ()) -> None:
        self._tried = set(tried)
        self._counts: dict[int, float] = {}
        self._plans: dict[int, Plan] = {}  # the shortest of each

    def add(self, behaviour: int, plan: Plan, weight: float) -> None:
        if behaviour not in self._tried:
            self._counts[behaviour] = self._counts.get(behaviour, 0) + weight
            known = self._plans.get(behaviour, plan)
            self._plans[behaviour] = min(known, plan, key=lambda each: len(repr(each)))

    def pop(self) -> Plan | None:
        if not self._counts:
            return None
        behaviour = max(reversed(self._counts), key=self._counts.__getitem__)
        self._tried.add(behaviour)
        del self._counts[behaviour]
        for oldest in list(self._counts)[:-REMEMBERED]:
            del self._counts[oldest], self._plans[oldest]
        return self._plans.pop(behaviour)


class PolicySearch:
    """Makes policies from what the log shows, and changes those that lead their race."""

    name = "policies"

    def __init__(
        self, context: HuntContext, explorer: Explorer, nearness: Nearness, scripts: Sequence[Trace]
    ) -> None:
        """`scripts` holds the runs of scripts that came nearest, and is kept up by the caller."""
        self._context, self._explorer = context, explorer
        self._nearness, self._scripts = nearness, scripts
        self.race: Race[Plan] = Race(context, explorer, nearness)
        self.log = TurnLog(context, explorer.experience)
        explorer.watchers.append(self.log.see)
        self._lessons: Lessons | None = None
        self._studied_at = self._raced_at_study = 0
        self._shortlists: dict[Entrant[Plan] | None, Shortlist] = {}  # by parent
        self._new_ones: deque[Plan] = deque(maxlen=REMEMBERED)  # that were tried
        self._starts: list[Plan] = []

    def start_from(self, plan: Plan) -> None:
        self._starts.append(plan)

    def next_task(self) -> Task[None] | None:
        """Returns None if it can think of nothing new just now."""
        rng, race = self._context.rng, self.race
        if self._starts:
            plan = self._starts.pop()
            return race.enter(Entrant(plan, plan))
        if not self.log.labels:
            return self._first_policy()
        if test := race.next_test():
            return test
        self._study_if_due()
        # Changing a policy pays once some policy comes near.
        is_lost = max(1 - 2 * race.lead / BEST_MISS, 0)
        new_odds = max(1 / FEW + is_lost / 2, 1 - len(race.tried) / MOST_ENTRANTS)
        for _ in range(2 * FEW):
            is_new = not race.entrants or rng.random() < new_odds
            if task := self._new() if is_new else self._child_of(race.draw_parent()):
                return task
        return None

    def _first_policy(self) -> Task[None] | None:
        """Plays one move on every turn, which also shows how expressions read the state."""
        context, race = self._context, self.race
        moves = [move for script in self._scripts for move in script.played.moves]
        if not moves or len(race.tried) >= MOST_ENTRANTS:
            return None
        rule = PolicyRule.of(None, context.rng.choice(moves))
        plan = Plan(context.action_space.random_values(context.rng), (), (rule,))
        return race.enter(Entrant(plan, plan), patience=Patience(1, ()))

    def _study_if_due(self) -> None:
        moves = self._explorer.experience.moves
        is_rested = self.race.steps >= self._raced_at_study + STEPS_A_STUDY
        if self._lessons is None or (moves > GROWTH * self._studied_at and is_rested):
            self._lessons = Lessons(self._context, self.log, self._nearness)
            self._raced_at_study, self._studied_at, self._shortlists = self.race.steps, moves, {}

    def _new(self) -> Task[None] | None:
        assert self._lessons
        turns, tried, first = self._lessons.turns, len(self.race.tried), MOST_ENTRANTS
        material = self._material(turns, self._lessons.writer)
        lateness = max(tried - first, 0) / (tried + first)
        if None not in self._shortlists:
            self._shortlists[None] = Shortlist(map(turns.behaviour, self._new_ones))
        shortlist = self._shortlists[None]
        for _ in range(self._draws()):
            plan = _pruned(new_policy(material, lateness), [turns])
            if self._may_enter(plan):
                shortlist.add(turns.behaviour(plan), plan, self._weight_of(plan))
        if (best := shortlist.pop()) is None:
            return None
        return self._race_new(best, self._lessons)

    def _race_new(self, plan: Plan, lessons: Lessons) -> Task[None]:
        """Races a new policy. If it steers badly, its two moves may be the wrong way round."""
        self._new_ones.append(plan)
        yield from self.race.enter(entrant := Entrant(plan, plan), patience=self._patience())
        if len(plan.policy) != 2 or min(lessons.promises(plan.policy)) < 1 / 2:
            return
        rule, default = plan.policy
        mirror = plan.with_rules(
            (PolicyRule.of(rule.condition, default.move), PolicyRule.of(None, rule.move))
        )
        is_bad = entrant.mean < self.race.lead / 2
        if is_bad and self._may_enter(mirror) and self.race.runs < 2 * RACED_RUNS:
            self._new_ones.append(mirror)
            yield from self.race.enter(Entrant(mirror, mirror), patience=self._patience())

    def _child_of(self, parent: Entrant[Plan]) -> Task[None] | None:
        """Changes a policy so that it would play otherwise in a run, a lost one if it has any."""
        assert self._lessons
        rng, old = self._context.rng, parent.plan
        runs = [*parent.traces, *parent.losses]
        runs = [run for run in runs if run.reached > len(old.moves) and not run.outcome.faulted]
        if not runs:
            return None
        run = rng.choice([run for run in runs if not run.success] or runs)
        others = [each for each in runs if each is not run][:2]
        turns = self.log.turns([*others, run], len(old.moves))
        material = self._material(turns, SplitWriter(turns.states, self._lessons.labels, rng))
        material = replace(material, setback=self._setback_in(run, len(old.moves)))
        before, own = turns.choices(old.policy), slice(len(old.moves) - run.reached, None)
        if rng.getrandbits(1):
            old = _pruned(old, [turns])
        shortlist = self._shortlists.setdefault(parent, Shortlist())
        for mutator in rng.choices(MUTATORS, k=self._draws()):
            plan = mutator(material, old)
            differs = (turns.choices(plan.policy) != before)[own].any()
            if differs or plan.terms < old.terms or plan.with_rules(old.policy) != old:
                plan = _pruned(plan, [turns, self._lessons.turns])
                if self._may_enter(plan):
                    shortlist.add(self._lessons.turns.behaviour(plan), plan, self._weight_of(plan))
        if (best := shortlist.pop()) is None or not self._may_enter(best):
            return None
        loss = None if run.success else run
        return self.race.enter(Entrant(best, best), parent, loss, self._patience())

    def _setback_in(self, run: Trace, skipped: int) -> int | None:
        """Returns the turn after a run's worst move, counted back from its end."""
        distances = self._nearness.distances(run)
        rises = np.diff(distances[skipped:-1]) if distances is not None else ()
        if not np.any(np.greater(rises, 0)):
            return None
        return int(np.nanargmax(rises)) - len(rises)

    def _weight_of(self, plan: Plan) -> float:
        assert self._lessons
        return max(1 / (2 * FEW), *self._lessons.promises(plan.policy))

    def _draws(self) -> int:
        """Returns how many policies to draw for one that is played: the dearer a run, the more."""
        draws = self._context.budget.steps_a_run / STEPS_A_DRAW
        draws += RACED_RUNS / (1 + len(self.race.tried) / MOST_ENTRANTS)  # and the more at first
        return min(max(round(draws), FEW), RACED_RUNS)

    def _material(self, turns: Turns, writer: SplitWriter) -> Material:
        assert self._lessons
        entrants = self.race.entrants[: MOST_ENTRANTS // 2]
        rules = [rule for each in entrants for rule in each.plan.policy if rule.condition]
        return Material(self._context, self._lessons, turns, writer, rules, self._scripts)

    def _may_enter(self, plan: Plan) -> bool:
        has_turns = len(plan.moves) < self._context.action_space.length
        is_short = 0 < len(plan.policy) <= MOST_RULES
        return has_turns and is_short and plan.digest not in self.race.tried

    def _patience(self) -> Patience | None:
        """Returns when to give up on a new policy, unless waiting may be what meets the goal."""
        roles, context = self._explorer.archive.roles, self._context
        goal = context.scenario.state_expressions().get("goal.when")
        if goal is None or "step" in goal.names or context.scenario.goal.from_step:
            return None
        assert self._lessons
        columns = set(self._lessons.writer.columns) - self._lessons.counters
        turns = LEAST_PATIENCE / math.sqrt(1 - context.rng.random())
        if len(columns) > SMALL_STATE:  # some are noise, and the rest may hide a wait
            columns, turns = set(), turns * FEW
        fields = {context.fields.names[column] for column in {*columns, *roles.steered}}
        fields |= {HINT, *(".".join(path) for path in goal.paths)}
        return Patience(int(turns), tuple(sorted(fields)))


def _pruned(plan: Plan, samples: Sequence[Turns]) -> Plan:
    """Drops the rules that change no choice in these turns."""
    choices = [turns.choices(plan.policy) for turns in samples]
    for place in reversed(range(len(plan.policy))):
        rest = plan.policy[:place] + plan.policy[place + 1 :]
        if all(
            np.array_equal(turns.choices(rest), own)
            for turns, own in zip(samples, choices, strict=True)
        ):
            plan = plan.with_rules(rest)
    return plan.with_rules(
        plan.policy[:-1], tuple(replace(r, condition=None) for r in plan.policy[-1:])
    )
