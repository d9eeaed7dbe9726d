"""The emitter that changes known inputs a little."""

from uncheese.explore.archive import Archive
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.explore.variation import nudged, rollout
from uncheese.search.plans import Plan


class OtherValues(Emitter):
    """Plays a route again with other values of the scenario's parameters, or of its arguments."""

    name = "other-values"

    def share(self, archive: Archive) -> float:
        space = self._context.action_space
        return super().share(archive) * bool(space.space or space.styles)

    def propose(self, archive: Archive) -> Proposal | None:
        plan = archive.choose(self).plan
        if not self._context.action_space.variables(plan):
            return None
        return self.wandering(nudged(self._context, plan, len(plan.moves)))


class Starts(Emitter):
    """Leaves the user's inputs somewhere, mostly near their end, and may take them up again."""

    name = "starts"

    def share(self, archive: Archive) -> float:
        return 8 * bool(self._context.starts)  # about as much as all the others

    def propose(self, archive: Archive) -> Proposal:
        context, rng = self._context, self._rng
        start: Plan = rng.choice(context.starts)
        leave = len(start.moves) - int(len(start.moves) * rng.random() ** 2)
        plan = start.with_moves(start.moves[:leave])
        if context.action_space.variables(plan) and rng.random() < 1 / 2:
            plan = nudged(context, plan, leave)
        if rng.random() < 1 / 3:
            return self.wandering(plan)
        leave = max(leave - 1, 0)
        rejoin = leave + rng.randint(0, 2)
        moves = plan.moves[:leave] + rollout(context, rng.randint(0, 2)) + start.moves[rejoin:]
        most = max(context.action_space.length, len(start.moves))
        return Proposal(plan.with_moves(moves[:most]), is_on_new_seed=True)
