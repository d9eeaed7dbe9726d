"""The default hunt: exploring, in turn with races of sequences, of loops and of policies.

A race earns steps by how its best plan compares with the others' on new seeds.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.emitters.base import Emitter
from uncheese.hunt.explorers import length_notes, new_explorer
from uncheese.hunt.loops.search import LoopSearch
from uncheese.hunt.nearness import Nearness
from uncheese.hunt.policies.breeder import Breeder
from uncheese.hunt.policies.search import PolicySearch
from uncheese.hunt.race import FEW, RACED_RUNS, Entrant, Race
from uncheese.hunt.sequences import SequenceSearch
from uncheese.results import Results
from uncheese.search.ledger import Rota, Turns
from uncheese.search.task import Task

# A race's shares, beside the explorer's 1
LEAST_SHARE = 0.04  # since any kind of plan may turn out to be the one
MODEST_SHARE = 0.3  # until one has won, unless luck calls for a plan that reacts
WINNERS_SHARE = 5  # for the best, once a plan of it has won
KEENNESS = 4  # the power of how it compares with the best: a fifth behind, it gets under half


class Racer(Protocol):
    """A search that races one kind of plan."""

    name: str
    race: Race[Any]

    def next_task(self) -> Task[None] | None: ...


class Portfolio:
    """Gives each task to the search that is furthest behind its share."""

    def __init__(self, context: HuntContext, more: Sequence[Emitter] = ()) -> None:
        """`more` are emitters that take turns with the general ones."""
        self._context, nearness = context, Nearness(context)
        self.explorer = explorer = new_explorer(context, more)
        self._sequences = SequenceSearch(context, explorer, nearness)
        self._loops = LoopSearch(context, explorer, nearness)
        self.breeder = Breeder(context, explorer, nearness, self._sequences.nearest)
        self._policies = PolicySearch(context, explorer, nearness, self.breeder)
        racers: list[Racer] = [self._loops, self._policies] * (context.action_space.length > 1)
        if context.scenario.goal.number:  # whose policies have a contest
            racers = racers[:1]
        self._racers = racers[:1] if context.seeks_bug else [self._sequences, *racers]
        explorer.watchers += [self._loops.see] + [self._sequences.see] * (not context.seeks_bug)
        turns = [Turns(r.name, partial(self.share_of, r), r.next_task) for r in self._racers]
        self._rota = Rota(context.ledger, [explorer, *turns])

    @property
    def leaders(self) -> list[Entrant[Any]]:
        """The best few plans of each race."""
        return [each for racer in self._racers for each in racer.race.entrants[:FEW]]

    def results(self) -> Results:
        return Results(
            notes=self.explorer.notes + length_notes(self._context, self.explorer),
            gains=self._loops.gains,
            ways=self.explorer.ways.stored(),
            policies_tried=len(self._policies.race.tried),
        )

    def start_from(self, traces: list[Trace]) -> None:
        self.explorer.start_from(traces)
        if plan := traces[0].policy_plan:
            self._policies.start_from(plan)
        for win in [each for each in traces if each.success][: not self._context.seeks_bug]:
            self._sequences.adopt(win)

    def next_task(self) -> Task[None] | None:
        return self._rota.next_task() if self._rota.tasks < self._context.width else None

    def share_of(self, racer: Racer) -> float:
        """Returns a race's share: much at first, and after that while it leads and improves."""
        race, has_luck = racer.race, self.explorer.returns.has_luck
        has_news = racer is self._sequences and self._sequences.has_news
        if has_news and not race.entrants:
            return WINNERS_SHARE
        if not len(self.explorer.archive) and not race.entrants:
            return 0
        if self._context.seeks_bug:
            return LEAST_SHARE / 2
        best = max(each.race.lead for each in self._racers)
        standing = (max(race.lead, 0) / best) ** KEENNESS if best > 0 else 0
        is_likely = (has_luck or self._context.scenario.bot) and racer is self._policies
        hope = 2 if is_likely else MODEST_SHARE
        if has_news or race.rate:
            earned, patience = WINNERS_SHARE * max(standing, race.rate), 2 * FEW
        else:
            earned, patience = hope * standing, FEW if has_luck else 1
        earned /= 1 + race.idle / (patience * RACED_RUNS)
        first = hope * (racer is not self._sequences) / (1 + (2 * race.runs / RACED_RUNS) ** 2)
        least = LEAST_SHARE * (1 + 2 * has_luck)
        if is_likely:  # the longer a script, the more luck can undo it
            least = max(least, hope * min(self._context.action_space.length / RACED_RUNS, 1) ** 2)
        return max(earned, first, least, has_news / 2)
