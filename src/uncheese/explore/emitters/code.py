"""The emitters that go by the game's code."""

from collections.abc import Mapping

from uncheese.explore.archive import POOL, Archive
from uncheese.explore.context import HuntContext
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.explore.emitters.tours import FRESH_SHARE
from uncheese.explore.emitters.untried import SYSTEMATIC_SHARE
from uncheese.explore.feedbacks.code import CodeBlocks
from uncheese.explore.legs import Elite, Leg
from uncheese.results import Way
from uncheese.search.plans import NO_LIMIT, Plan
from uncheese.source import file_of

AIMED = 8  # times its share, with changes to aim at, which is about as much as all the others


class RareCode(Emitter):
    """Returns to where seldom-run code began, the more so the more of its script has never run."""

    name = "rare-code"

    def __init__(self, context: HuntContext) -> None:
        super().__init__(context)
        # It must hold its own beside tours, which are not judged, and keep to a change.
        self.is_judged_by_news = not context.action_space.takes_offers and not context.code.changed
        self._idle = self._blocks = 0

    def share(self, archive: Archive) -> float:
        context = self._context
        if not archive.by_code or not context.ledger.has(CodeBlocks.name):
            return 0
        # Cells that seem to hold the whole state may yet hide much, so it keeps up with those.
        usual = SYSTEMATIC_SHARE / 2 if archive.roles.is_exact else 2
        usual = FRESH_SHARE / 4 if context.action_space.takes_offers else usual
        usual *= context.code.room**2
        # It fades once it has had a run for each action at each block, with no new code.
        tries = len(context.code.runs) * len(context.actions)
        return (
            usual * (AIMED if context.code.changed else 1) / (1 + (self._idle / (tries or 1)) ** 2)
        )

    def propose(self, archive: Archive) -> Proposal:
        elites, self._idle = list(archive.by_code.values()), self._idle + 1
        if len(elites) > 4 * POOL and not self._context.code.changed:
            elites = elites[-POOL:] + self._rng.sample(elites, POOL)
        (elite,) = self._rng.choices(elites, list(map(self._promise_of, elites)))
        # The move that showed the code may also have spoilt things, so try others in its place.
        if elite.route.parent and self._rng.random() < 1 / 2:
            elite = Elite(elite.route.parent, elite.origin, elite.row, starts=elite.starts)
        return self.playing_on(elite)

    def see(self, leg: Leg, *, is_own: bool) -> None:
        if len(self._context.code.runs) > self._blocks:
            self._idle, self._blocks = 0, len(self._context.code.runs)

    def _promise_of(self, elite: Elite) -> float:
        code = self._context.code
        block = code.blocks[elite.code]
        worth = code.weight_of(block) * (1 + code.unrun[file_of(block)]) ** 0.5 / code.runs[block]
        return float((worth * elite.survival) ** 2 / (1 + elite.starts))


class EarlierWays(Emitter):
    """Plays an earlier study's ways first. With changes to aim at, those that come nearest."""

    name = "earlier-ways"
    is_judged_by_news = False

    def __init__(self, context: HuntContext) -> None:
        super().__init__(context)
        ways, weights = context.config.ways, context.code.weights
        self._waiting = [(way, len(way.actions)) for way in ways]
        near = [
            (weights[own[0]], way, max(map(way.functions.__getitem__, own)))
            for way in ways
            if (own := _heaviest(way, weights))
        ]
        if near:
            near.sort(key=lambda each: (-each[0], each[2]))
            self._waiting = [(way, moves) for _, way, moves in near]
        self._waiting.reverse()
        self._has_faulted = False

    def share(self, archive: Archive) -> float:
        return (AIMED if self._has_faulted else NO_LIMIT) * bool(self._waiting)

    def see(self, leg: Leg, *, is_own: bool) -> None:
        self._has_faulted |= is_own and leg.trace.outcome.faulted  # as all the others may

    def propose(self, archive: Archive) -> Proposal:
        way, moves = self._waiting.pop()
        values = self._context.action_space.random_values(self._rng)
        values |= {name: way.parameters[name] for name in values.keys() & way.parameters.keys()}
        return self.playing_on(Plan(values, way.actions[:moves]))._replace(seed=way.seed)


def _heaviest(way: Way, weights: Mapping[str, float]) -> list[str]:
    """Returns those of a way's functions that are nearest to a change, if any is near."""
    most = max((weights.get(name, 0) for name in way.functions), default=0)
    return [name for name in way.functions if weights.get(name) == most]
