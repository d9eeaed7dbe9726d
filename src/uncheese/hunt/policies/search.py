"""Races policies, and changes those that lead."""

from uncheese.explore.context import HuntContext
from uncheese.explore.explorer import Explorer
from uncheese.hunt.nearness import BEST_MISS, Nearness
from uncheese.hunt.policies.breeder import Breeder, Standings
from uncheese.hunt.race import FEW, MOST_ENTRANTS, RACED_RUNS, Entrant, Race
from uncheese.runs import Patience, PolicyRule
from uncheese.search.plans import Plan
from uncheese.search.task import Task


class PolicySearch:
    """Races new policies, the user's bot, and the children of those that lead."""

    name = "policies"

    def __init__(
        self, context: HuntContext, explorer: Explorer, nearness: Nearness, breeder: Breeder
    ) -> None:
        self._context, self._breeder = context, breeder
        self.race: Race[Plan] = Race(context, explorer, nearness)
        self._starts = [context.action_space.baseline(context.rng)] if context.scenario.bot else []
        self._counted_steps = 0

    def start_from(self, plan: Plan) -> None:
        self._starts.append(plan)

    def next_task(self) -> Task[None] | None:
        """Returns None if it can think of nothing new just now."""
        rng, race, breeder = self._context.rng, self.race, self._breeder
        if self._starts:
            plan = self._starts.pop()
            return race.enter(Entrant(plan, plan))
        if not breeder.log.labels:
            probe = breeder.probe() if len(race.tried) < MOST_ENTRANTS else None
            return race.enter(Entrant(probe, probe), patience=Patience(1, ())) if probe else None
        if test := race.next_test():
            return test
        breeder.steps += race.steps - self._counted_steps
        self._counted_steps = race.steps
        breeder.study_if_due()
        # Changing a policy pays once some policy comes near, as a bot is likely to.
        is_lost = max(1 - 2 * race.lead / BEST_MISS, 0)
        new_odds = max(1 / FEW + is_lost / 2, 1 - len(race.tried) / MOST_ENTRANTS)
        new_odds /= FEW if self._context.scenario.bot else 1
        for _ in range(2 * FEW):
            is_new = not race.entrants or rng.random() < new_odds
            if task := self._new() if is_new else self._child_of(race.draw_parent()):
                return task
        return None

    @property
    def _standings(self) -> Standings:
        return Standings([each.plan for each in self.race.entrants], self.race.tried)

    def _new(self) -> Task[None] | None:
        plan = self._breeder.new(self._standings)
        return self._race_new(plan, self._breeder.lessons.promises(plan.policy)) if plan else None

    def _race_new(self, plan: Plan, promises: list[float]) -> Task[None]:
        """Races a new policy. If it steers badly, its two moves may be the wrong way round."""
        race, breeder = self.race, self._breeder
        breeder.new_ones.append(plan)
        yield from race.enter(entrant := Entrant(plan, plan), patience=breeder.patience())
        if len(plan.policy) != 2 or min(promises) < 1 / 2:
            return
        rule, default = plan.policy
        mirror = plan.with_rules(
            (PolicyRule.of(rule.condition, default.move), PolicyRule.of(None, rule.move))
        )
        is_bad = entrant.mean < race.lead / 2
        if is_bad and breeder.may_enter(mirror, self._standings) and race.runs < 2 * RACED_RUNS:
            breeder.new_ones.append(mirror)
            yield from race.enter(Entrant(mirror, mirror), patience=breeder.patience())

    def _child_of(self, parent: Entrant[Plan]) -> Task[None] | None:
        breeder, runs = self._breeder, [*parent.traces, *parent.losses]
        is_likely = self._context.scenario.bot or breeder.lessons.families.are_needed
        if is_likely and self._context.rng.getrandbits(1):
            child, run = breeder.with_next_family(parent.plan, runs, self._standings), runs[-1]
        else:
            child, run = breeder.child_of(parent.plan, runs, self._standings) or (None, runs[-1])
        if child is None:
            return None
        loss = None if run.success else run
        return self.race.enter(Entrant(child, child), parent, loss, self._breeder.patience())
