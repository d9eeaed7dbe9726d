"""Makes and changes policies. Each is screened on logged turns before it plays a step."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uncheese.cells import HINT
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import GROWTH, Explorer
from uncheese.explore.roles import SMALL_STATE
from uncheese.hunt.nearness import Nearness
from uncheese.hunt.policies.families import ANY_RULE
from uncheese.hunt.policies.lessons import Lessons
from uncheese.hunt.policies.log import TurnLog, Turns
from uncheese.hunt.policies.mutators import MUTATORS, Material, Mutator, new_policy
from uncheese.hunt.policies.splits import SplitWriter
from uncheese.hunt.race import FEW, MOST_ENTRANTS, RACED_RUNS
from uncheese.runs import Patience, PolicyRule
from uncheese.search.plans import Plan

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


class Standings(NamedTuple):
    """What has been played so far."""

    plans: Sequence[Plan]  # that do well, the best first
    tried: set[int]  # a digest of each plan


class Breeder:
    """Draws many policies from what the log shows, and gives out the one that is drawn most."""

    def __init__(
        self, context: HuntContext, explorer: Explorer, nearness: Nearness, scripts: Sequence[Trace]
    ) -> None:
        """`scripts` are the runs that have come nearest, which it reads as they change."""
        self._context, self._explorer, self._nearness = context, explorer, nearness
        self._scripts, self.log = scripts, TurnLog(context, explorer.experience)
        explorer.watchers.append(self.log.see)
        self._lessons: Lessons | None = None
        self._shortlists: dict[Plan | None, Shortlist] = {}  # by parent
        self.new_ones: deque[Plan] = deque(maxlen=REMEMBERED)
        self.steps = 0  # that its policies have played
        self._added: set[tuple[Plan, int, PolicyRule]] = set()  # each with its parent and place
        self._has_families = context.ledger.has("families")
        self._studied_at = self._played_at_study = 0

    @property
    def lessons(self) -> Lessons:
        assert self._lessons
        return self._lessons

    def probe(self, runs: Sequence[Trace] = ()) -> Plan | None:
        """Returns a policy of one move, whose run shows how expressions read the state."""
        context = self._context
        moves = [move for script in runs or self._scripts for move in script.played.moves]
        if not moves:
            return None
        rule = PolicyRule.of(None, context.rng.choice(moves))
        return Plan(context.action_space.random_values(context.rng), (), (rule,))

    def study_if_due(self) -> None:
        moves = self._explorer.experience.moves
        is_rested = self.steps >= self._played_at_study + STEPS_A_STUDY
        if self._lessons is None or (moves > GROWTH * self._studied_at and is_rested):
            self._lessons = Lessons(self._context, self.log, self._nearness)
            self._played_at_study, self._studied_at, self._shortlists = self.steps, moves, {}

    def forget(self) -> None:
        """Lets it give out again what it has given out."""
        self._shortlists, self._added = {}, set()

    def new(self, standings: Standings) -> Plan | None:
        """Returns a policy that is made from no other, or None if it can think of none."""
        turns, tried, first = self.lessons.turns, len(standings.tried), MOST_ENTRANTS
        material = self._material(turns, self.lessons.writer, standings)
        lateness = max(tried - first, 0) / (tried + first)
        if None not in self._shortlists:
            self._shortlists[None] = Shortlist(map(turns.behaviour, self.new_ones))
        shortlist = self._shortlists[None]
        for _ in range(self._draws(standings)):
            plan = _pruned(new_policy(material, lateness), [turns])
            if self.may_enter(plan, standings):
                shortlist.add(turns.behaviour(plan), plan, self._weight_of(plan))
        return shortlist.pop()

    def child_of(
        self, parent: Plan, runs: Sequence[Trace], standings: Standings
    ) -> tuple[Plan, Trace] | None:
        """Changes a policy so that it would play otherwise in one of its runs, best a lost one."""
        rng, lessons, lead_in = self._context.rng, self.lessons, len(parent.moves)
        runs = [run for run in runs if run.reached > lead_in and not run.outcome.faulted]
        if not runs:
            return None
        run = rng.choice([run for run in runs if not run.success] or runs)
        others = [each for each in runs if each is not run][:2]
        turns = self.log.turns([*others, run], lead_in)
        writer = SplitWriter(turns.states, lessons.labels, rng)
        material = self._material(turns, writer, standings)
        material = replace(material, setback=self._setback_in(run, lead_in))
        before, own = turns.choices(parent), slice(lead_in - run.reached, None)
        old = _pruned(parent, [turns]) if rng.getrandbits(1) else parent
        shortlist = self._shortlists.setdefault(parent, Shortlist())
        for mutator in rng.choices(MUTATORS, k=self._draws(standings)):
            plan = _mutated(mutator, material, old)
            differs = (turns.choices(plan) != before)[own].any()
            if differs or plan.terms < old.terms or plan.with_rules(old.policy) != old:
                plan = _pruned(plan, [turns, lessons.turns])
                if self.may_enter(plan, standings):
                    shortlist.add(lessons.turns.behaviour(plan), plan, self._weight_of(plan))
        best = shortlist.pop()
        return (best, run) if best and self.may_enter(best, standings) else None

    def may_enter(self, plan: Plan, standings: Standings) -> bool:
        has_turns = len(plan.moves) < self._context.action_space.length
        is_short = plan.plays_on and len(plan.policy) <= MOST_RULES
        return has_turns and is_short and plan.digest not in standings.tried

    def patience(self) -> Patience | None:
        """Returns when to give up on a new policy, unless waiting may be what meets the goal."""
        roles, context = self._explorer.archive.roles, self._context
        asked, formulas = context.scenario.goal, context.scenario.state_expressions()
        goal = formulas.get(asked.number_place or "goal.when")
        if goal is None or "step" in goal.names or asked.from_step:
            return None
        columns = set(self.lessons.writer.columns) - self.lessons.counters
        turns = LEAST_PATIENCE / math.sqrt(1 - context.rng.random())
        if len(columns) > SMALL_STATE:  # some are noise, and the rest may hide a wait
            columns, turns = set(), turns * FEW
        if asked.number:  # where a run that is cut short is not only lost, but mismeasured
            turns *= 2 * FEW
        fields = {context.fields.names[column] for column in {*columns, *roles.steered}}
        fields |= {HINT, *(".".join(path) for path in goal.paths)}
        return Patience(int(turns), tuple(sorted(fields)))

    def with_next_family(
        self, parent: Plan, runs: Sequence[Trace], standings: Standings
    ) -> Plan | None:
        """Adds the likeliest untried rule: first, or after the rules that have conditions."""
        runs = [run for run in runs if run.reached > len(parent.moves) and not run.outcome.faulted]
        if not runs or not self._has_families:
            return None
        turns = self.log.turns(runs, len(parent.moves))
        before, rules = turns.choices(parent), parent.policy
        plain = next((at for at, rule in enumerate(rules) if not rule.condition), len(rules))
        place = self._context.rng.choice((0, plain))
        for rule in self.lessons.families.rules:
            if (parent, place, rule) in self._added or not rule.fitting(turns.actions):
                continue
            self._added.add((parent, place, rule))
            plan = parent.with_rules(rules[:place], (rule,), rules[place:])
            if (turns.choices(plan) != before).any():
                plan = _pruned(plan, [turns, self.lessons.turns])
                if self.may_enter(plan, standings):
                    return plan
        return None

    def _setback_in(self, run: Trace, skipped: int) -> int | None:
        """Returns the turn after a run's worst move, counted back from its end."""
        distances = self._nearness.distances(run)
        rises = np.diff(distances[skipped:-1]) if distances is not None else ()
        if not np.any(np.greater(rises, 0)):
            return None
        return int(np.nanargmax(rises)) - len(rises)

    def _weight_of(self, plan: Plan) -> float:
        return max([1 / (2 * FEW), *self.lessons.promises(plan.policy)])

    def _draws(self, standings: Standings) -> int:
        """Returns how many policies to draw for one that is played: the dearer a run, the more."""
        draws = self._context.budget.steps_a_run / STEPS_A_DRAW
        draws += RACED_RUNS / (1 + len(standings.tried) / MOST_ENTRANTS)  # and the more at first
        return min(max(round(draws), FEW), RACED_RUNS)

    def _material(self, turns: Turns, writer: SplitWriter, standings: Standings) -> Material:
        plans = standings.plans[: MOST_ENTRANTS // 2]
        rules = [rule for plan in plans for rule in plan.policy if rule.condition]
        return Material(self._context, self.lessons, turns, writer, rules, self._scripts)


def _mutated(mutator: Mutator, material: Material, plan: Plan) -> Plan:
    """Applies a mutator, which sees a bot as a last rule that may play anything."""
    if not plan.has_bot:
        return mutator(material, plan)
    child = mutator(material, plan.with_rules(plan.policy, (ANY_RULE,)))
    rules = tuple(rule for rule in child.policy if rule.like != ANY_RULE.like)
    return replace(child, policy=rules, has_bot=True)


def _pruned(plan: Plan, samples: Sequence[Turns]) -> Plan:
    """Drops the rules that change no choice in these turns, but for one that takes all others."""
    choices = [turns.choices(plan) for turns in samples]
    for place in reversed(range(len(plan.policy) - (plan.policy[-1:] == (ANY_RULE,)))):
        rest = plan.with_rules(plan.policy[:place], plan.policy[place + 1 :])
        if all(map(np.array_equal, (turns.choices(rest) for turns in samples), choices)):
            plan = rest
    if plan.has_bot or any(rule.words for rule in plan.policy[-1:]):
        return plan
    return plan.with_rules(
        plan.policy[:-1], tuple(replace(r, condition=None) for r in plan.policy[-1:])
    )
