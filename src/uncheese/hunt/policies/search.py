"""Evolves policies. Each is screened on logged turns before it plays a step."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from uncheese.cells import HINT
from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.model import GameModel
from uncheese.hunt.nearness import Nearness
from uncheese.hunt.policies.lessons import Lessons
from uncheese.hunt.policies.log import TurnLog, Turns
from uncheese.hunt.policies.mutators import MUTATORS, Material, new_policy
from uncheese.hunt.policies.simulator import Simulator, climb
from uncheese.hunt.policies.splits import SplitWriter
from uncheese.hunt.race import Entrant, Race
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import Patience, PolicyRule
from uncheese.search.plans import Plan
from uncheese.search.task import Task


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
        for oldest in list(self._counts)[: -SETTINGS.longest_shortlist]:
            del self._counts[oldest], self._plans[oldest]
        return self._plans.pop(behaviour)


class PolicySearch:
    """Makes policies from what the log shows, and changes those that lead their race."""

    def __init__(
        self, context: HuntContext, model: GameModel, nearness: Nearness, scripts: list[Trace]
    ) -> None:
        """`scripts` holds the runs of scripts that came nearest, and is kept up by the caller."""
        self._context, self._model = context, model
        self._nearness, self._scripts = nearness, scripts
        self.race: Race[Plan] = Race(context, model, nearness)
        self.log = TurnLog(context)
        self._lessons: Lessons | None = None
        self._simulator: Simulator | None = None  # of those lessons
        self._studied_at = self._raced_at_study = self._climbed_at = self._climbs = 0
        self._distrust = 1.0  # a factor on the steps between climbs
        self._shortlists: dict[Entrant[Plan] | None, Shortlist] = {}  # by parent
        self._new_ones: deque[Plan] = deque(maxlen=SETTINGS.remembered_policies)  # that were tried
        self._starts: list[Plan] = []

    def start_from(self, plan: Plan) -> None:
        self._starts.append(plan)

    def next_task(self) -> Task[object] | None:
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
        if self._is_climb_due() and (task := self._climbed()):
            return task
        # Changing a policy pays once some policy comes near.
        is_lost = max(1 - 2 * race.lead / SETTINGS.best_miss, 0)
        least_odds = SETTINGS.new_policy_odds + SETTINGS.lost_odds * is_lost
        new_odds = max(least_odds, 1 - len(race.tried) / SETTINGS.first_policies)
        for _ in range(SETTINGS.draws_a_policy):
            is_new = not race.entrants or rng.random() < new_odds
            if task := self._new() if is_new else self._child_of(race.draw_parent()):
                return task
        return None

    def _first_policy(self) -> Task[None] | None:
        """Plays one move on every turn, which also shows how expressions read the state."""
        context, race = self._context, self.race
        moves = [move for script in self._scripts for move in script.played.moves]
        if not moves or len(race.tried) >= SETTINGS.first_policies:
            return None
        rule = PolicyRule.of(None, context.rng.choice(moves))
        plan = Plan(context.action_space.random_values(context.rng), (), (rule,))
        return race.enter(Entrant(plan, plan), patience=Patience(1, ()))

    def _study_if_due(self) -> None:
        is_rested = self.race.steps >= self._raced_at_study + SETTINGS.steps_a_study
        has_grown = self.log.steps > self._studied_at * SETTINGS.study_growth
        if self._lessons is None or (has_grown and is_rested):
            self._raced_at_study = self.race.steps
            self._lessons = Lessons(self._context, self.log, self._nearness)
            self._studied_at, self._shortlists = self.log.steps, {}
            self._simulator, self._climbs = None, 0

    def _is_climb_due(self) -> bool:
        """Whether to search in the simulator, which is seldom done while it misleads."""
        rest = max(SETTINGS.steps_a_climb, self._context.budget.steps_a_run) * self._distrust
        return self.race.steps >= self._climbed_at + rest and self._climbs < SETTINGS.climbs_a_study

    def _climbed(self) -> Task[None] | None:
        """Improves a policy in the simulator, and races the result."""
        assert self._lessons
        context, race, lessons = self._context, self.race, self._lessons
        self._simulator = self._simulator or Simulator(context, lessons, self._nearness)
        self._climbed_at, self._climbs = race.steps, self._climbs + 1
        material = self._material(lessons.turns, lessons.writer)
        if race.entrants and context.rng.random() < SETTINGS.climb_from_entrant_odds:
            starts = [race.draw_parent().plan]
        else:
            starts = [new_policy(material, 0) for _ in range(2 * SETTINGS.climb_width)]
        plan = _pruned(climb(self._simulator, material, starts), [lessons.turns])
        return self._race_climbed(Entrant(plan, plan)) if self._may_enter(plan) else None

    def _race_climbed(self, entrant: Entrant[Plan]) -> Task[None]:
        lead = self.race.lead
        yield from self.race.enter(entrant, patience=self._patience())
        distrust = min(self._distrust * SETTINGS.distrust_growth, SETTINGS.most_distrust)
        self._distrust = 1 if entrant.mean > lead else distrust

    def _new(self) -> Task[None] | None:
        assert self._lessons
        turns, tried, first = self._lessons.turns, len(self.race.tried), SETTINGS.first_policies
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
        if len(plan.policy) != 2 or min(lessons.promises(plan.policy)) < SETTINGS.steering_promise:
            return
        rule, default = plan.policy
        mirror = plan.with_rules(
            (PolicyRule.of(rule.condition, default.move), PolicyRule.of(None, rule.move))
        )
        is_bad = entrant.mean < SETTINGS.bad_score * self.race.lead
        if is_bad and self._may_enter(mirror) and self.race.runs < SETTINGS.mirrored_runs:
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
        others = [each for each in runs if each is not run][: SETTINGS.screened_runs]
        turns = self.log.turns([*others, run], len(old.moves))
        material = self._material(turns, SplitWriter(turns.states, self._lessons.labels, rng))
        material = replace(material, setback=self._setback_in(run, len(old.moves)))
        before, own = turns.choices(old.policy), slice(len(old.moves) - run.reached, None)
        if rng.random() < SETTINGS.pruning_odds:
            old = _pruned(old, [turns])
        shortlist = self._shortlists.setdefault(parent, Shortlist())
        for mutator in rng.choices(list(MUTATORS), list(MUTATORS.values()), k=self._draws()):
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
        return max(SETTINGS.least_promise, *self._lessons.promises(plan.policy))

    def _draws(self) -> int:
        """Returns how many policies to draw for one that is played: the dearer a run, the more."""
        draws = self._context.budget.steps_a_run / SETTINGS.steps_a_draw
        draws += SETTINGS.first_draws / (1 + len(self.race.tried) / SETTINGS.first_policies)
        return min(max(round(draws), SETTINGS.draws[0]), SETTINGS.draws[1])

    def _material(self, turns: Turns, writer: SplitWriter) -> Material:
        assert self._lessons
        entrants = self.race.entrants[: SETTINGS.most_entrants // 2]
        rules = [rule for each in entrants for rule in each.plan.policy if rule.condition]
        return Material(self._context, self._lessons, turns, writer, rules, self._scripts)

    def _may_enter(self, plan: Plan) -> bool:
        has_turns = len(plan.moves) < self._context.action_space.length
        is_short = 0 < len(plan.policy) <= SETTINGS.most_rules
        return has_turns and is_short and plan.digest not in self.race.tried

    def _patience(self) -> Patience | None:
        """Returns when to give up on a new policy, unless waiting may be what meets the goal."""
        archive, context = self._model.archive, self._context
        goal = context.scenario.state_expressions().get("goal.when")
        if (
            archive is None
            or goal is None
            or "step" in goal.names
            or context.scenario.goal.from_step
        ):
            return None
        assert self._lessons
        columns = set(self._lessons.writer.columns) - self._lessons.counters
        turns = SETTINGS.policy_patience / (1 - context.rng.random()) ** 0.5
        if len(columns) > SETTINGS.small_state:  # some are noise, and the rest may hide a wait
            columns, turns = set(), turns * SETTINGS.patience_in_a_large_state
        fields = {context.fields.names[column] for column in {*columns, *archive.fitted.columns}}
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
