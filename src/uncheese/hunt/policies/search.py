"""Evolves policies. Each is screened on logged turns before it plays a step."""

import zlib
from collections.abc import Sequence

import numpy as np

from uncheese.cells import HINT
from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.model import GameModel
from uncheese.hunt.nearness import Nearness
from uncheese.hunt.policies.lessons import Lessons
from uncheese.hunt.policies.log import TurnLog, Turns
from uncheese.hunt.policies.mutators import MUTATORS, Material, new_policy
from uncheese.hunt.policies.tests import TestWriter
from uncheese.hunt.race import Entrant, Race
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import Patience, PolicyRule
from uncheese.search.plans import Plan
from uncheese.search.task import Task


class PolicySearch:
    """Makes policies from what the log shows, and changes those that lead their race."""

    def __init__(
        self, context: HuntContext, model: GameModel, nearness: Nearness, scripts: list[Trace]
    ) -> None:
        """`scripts` holds the runs of scripts that came nearest, and is kept up by the caller."""
        self._context, self._model, self._nearness, self._scripts = (
            context,
            model,
            nearness,
            scripts,
        )
        self.race: Race[Plan] = Race(context, model, nearness)
        self.log = TurnLog(context)
        self._lessons: Lessons | None = None
        self._studied_at = 0.0
        self._behaviours: set[int] = set()  # on the lessons' turns, of the policies tried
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
        new_odds = max(SETTINGS.new_policy_odds, 1 - len(race.tried) / SETTINGS.first_policies)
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
        if self._lessons is None or self.log.steps > self._studied_at * SETTINGS.study_growth:
            self._lessons = Lessons(self._context, self.log, self._nearness)
            self._studied_at = self.log.steps
            self._behaviours = {self._behaviour(each.plan) for each in self.race.entrants}

    def _new(self) -> Task[None] | None:
        assert self._lessons
        turns = self._lessons.turns
        plan = _pruned(new_policy(self._material(turns, self._lessons.writer)), [turns])
        return self._entered(plan)

    def _child_of(self, parent: Entrant[Plan]) -> Task[None] | None:
        """Changes a policy so that it would play otherwise in a run, a lost one if it has any."""
        assert self._lessons
        rng, old = self._context.rng, parent.plan
        run = rng.choice(parent.losses or parent.traces)
        if run.reached <= len(old.moves) or not run.table.size or run.outcome.faulted:
            return None
        others = [each for each in parent.traces if each is not run and each.table.size]
        turns = self.log.turns([*others[-SETTINGS.screened_runs :], run], len(old.moves))
        material = self._material(turns, TestWriter(turns.states, self.log.labels, rng))
        before = turns.choices(old.policy)
        for _ in range(SETTINGS.draws_a_child):
            (mutator,) = rng.choices(list(MUTATORS), list(MUTATORS.values()))
            plan = _pruned(mutator(material, old), [turns, self._lessons.turns])
            differs = (turns.choices(plan.policy) != before)[len(old.moves) - run.reached :].any()
            is_other = differs or plan.with_rules(old.policy) != old
            if is_other and (task := self._entered(plan, parent, None if run.success else run)):
                return task
        return None

    def _material(self, turns: Turns, writer: TestWriter) -> Material:
        assert self._lessons
        entrants = self.race.entrants[: SETTINGS.most_entrants // 2]
        rules = [rule for each in entrants for rule in each.plan.policy if rule.condition]
        return Material(self._context, self._lessons, turns, writer, rules, self._scripts)

    def _entered(
        self, plan: Plan, parent: Entrant[Plan] | None = None, loss: Trace | None = None
    ) -> Task[None] | None:
        """Races a policy, unless it is too long or plays like one that has been tried."""
        has_turns = len(plan.moves) < self._context.action_space.length
        if not 0 < len(plan.policy) <= SETTINGS.most_rules or not has_turns:
            return None
        behaviour = self._behaviour(plan)
        if plan.digest in self.race.tried or (parent is None and behaviour in self._behaviours):
            return None
        self._behaviours.add(behaviour)
        return self.race.enter(Entrant(plan, plan), parent, loss, self._patience())

    def _behaviour(self, plan: Plan) -> int:
        assert self._lessons
        choices = self._lessons.turns.choices(plan.policy)
        return zlib.crc32(choices.tobytes(), plan.with_rules().digest)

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
        fields = {archive.fitted.fields[column] for column in archive.fitted.columns}
        fields |= {HINT, *(".".join(path) for path in goal.paths)}
        turns = int(SETTINGS.policy_patience / (1 - context.rng.random()) ** 0.5)
        return Patience(turns, tuple(sorted(fields)))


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
    return plan
