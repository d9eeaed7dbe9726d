"""Makes lucky successes reliable.

Each success that the explorer brings founds a family. Thompson sampling picks a family and a member
of it, which is then tested further or mutated. A child's first run is on a seed that its parent
lost, and it lives only if it wins there: where a seed repeats, that spares the many runs that it
would take to tell a harmless change from a helpful one.
"""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from uncheese.hunt.auto.atlas import Atlas
from uncheese.hunt.auto.moves import rollout
from uncheese.hunt.auto.mutations import MOVE_MUTATIONS, VALUE_MUTATIONS, Mutation, Site, nudge
from uncheese.hunt.candidate import Candidate, Trial
from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import Plan
from uncheese.search.protocol import Task

MOST_FAMILIES = 16
MOST_MEMBERS = 10
PRIOR_WEIGHT = 3
PATIENCE = 300  # runs without progress, after which a family's claim on the budget has halved
MOST_REMATCHES = 3  # the surer the parent, the more of its lost seeds a child must win
GAIN = 0.25  # of the gap to certainty, guessed for each of those that it wins
TARGETED = 0.6
MOST_APPETITE = 0.85


@dataclass(eq=False)
class Member:
    candidate: Candidate
    guess: float  # its rate, before any test of its own
    tests: int = 0  # asked for, so counting those still in flight
    children: int = 0

    @property
    def evidence(self) -> tuple[float, float]:
        wins, losses = self.candidate.successes, self.candidate.trials - self.candidate.successes
        return wins + PRIOR_WEIGHT * self.guess, losses + PRIOR_WEIGHT * (1 - self.guess)

    @property
    def mean(self) -> float:
        wins, losses = self.evidence
        return wins / (wins + losses)


@dataclass(eq=False)
class Family:
    members: list[Member]
    tried: deque[Plan] = field(default_factory=lambda: deque(maxlen=100))
    record: float = 0.0
    idle: int = 0  # runs since the record

    @property
    def best(self) -> Member:
        return max(self.members, key=lambda member: member.mean)

    @property
    def vigour(self) -> float:
        return 1 / (1 + self.idle / PATIENCE)


@dataclass
class _Score:
    """How often a mutation's children have lived."""

    lived: float = 1.0
    died: float = 4.0


class Breeder:
    def __init__(self, lab: Lab, atlas: Atlas) -> None:
        self._lab, self._atlas = lab, atlas
        self._families: list[Family] = []
        self._scores = {mutation: _Score() for mutation in MOVE_MUTATIONS + VALUE_MUTATIONS}
        self._founders = _Score(0.5, 1.0)  # how founders' own tests have gone
        self._known_kinds = 0

    def adopt(self, win: Trial) -> None:
        lab = self._lab
        if not lab.is_news(win):
            return
        candidate = Candidate(win.plan, win)
        if lab.seeks_bug:
            lab.enter(candidate)
            return
        usual = self._founders.lived / (self._founders.lived + self._founders.died)
        self._families.append(Family([Member(candidate, max(usual, 0.3))]))
        if len(self._families) > MOST_FAMILIES:
            self._families.remove(
                min(self._families, key=lambda each: each.best.mean * each.vigour)
            )

    def appetite(self) -> float:
        """The share of the runs that it asks for: more as it nears the threshold, less if stuck."""
        self._drop_the_settled()
        promise = max((each.best.mean * each.vigour for each in self._families), default=0.0)
        return min(MOST_APPETITE, 1.5 * promise / self._lab.threshold)

    def next_task(self) -> Task[None]:
        rng = self._lab.rng

        def luck(member: Member) -> float:
            return rng.betavariate(*member.evidence)

        family = max(self._families, key=lambda each: luck(each.best) * each.vigour)
        member = max(family.members, key=luck)
        candidate = member.candidate
        family.idle += 1
        looks_good = candidate.mean > self._lab.threshold and rng.random() < 0.5
        if not candidate.losses or member.tests < 3 + member.children / 3 or looks_good:
            member.tests += 1
            return self._test(family, member)
        member.children += 1
        return self._mutate(family, member)

    def _test(self, family: Family, member: Member) -> Task[None]:
        candidate = member.candidate
        (trial,) = yield from self._lab.test(candidate, 1)
        self._atlas.learn(trial)
        if len(family.members) == 1 and candidate.trials <= 2:
            self._founders.lived += trial.success
            self._founders.died += not trial.success
        if candidate.trials >= 6 and candidate.cautious_mean > family.record + 0.03:
            family.record, family.idle = candidate.cautious_mean, 0

    def _mutate(self, family: Family, parent: Member) -> Task[None]:
        lab, losses = self._lab, parent.candidate.losses
        losses = lab.rng.sample(losses, min(len(losses), 1 + int(MOST_REMATCHES * parent.mean)))
        mutation, plan = self._child(family, parent.candidate, losses[0])
        guess = parent.mean
        for loss in losses:
            (trial,) = yield from lab.play([plan], [loss.seed])
            self._atlas.learn(trial)
            if not trial.success:
                self._scores[mutation].died += 1
                return
            plan, guess = trial.plan, guess + GAIN * (1 - guess)
        self._scores[mutation].lived += 1
        if lab.is_news(trial):
            child = Member(Candidate(plan, trial), guess, tests=1)
            family.members.append(child)
            if len(family.members) > MOST_MEMBERS:
                family.members.remove(min(family.members, key=lambda member: member.mean))
            yield from self._test(family, child)

    def _child(self, family: Family, parent: Candidate, loss: Trial) -> tuple[Mutation, Plan]:
        lab, rng = self._lab, self._lab.rng
        plan, length = parent.trimmed, lab.repertoire.length
        usable = MOVE_MUTATIONS * bool(length) + VALUE_MUTATIONS * bool(lab.repertoire.dials(plan))
        scores = [self._scores[mutation] for mutation in usable]
        weights = [rng.betavariate(score.lived, score.died) for score in scores]
        relatives = [member.candidate.plan for member in family.members]
        for _ in range(8):
            (mutation,) = rng.choices(usable, weights) if usable else (nudge,)
            site = Site(lab, self._atlas, parent, relatives, plan, self._place(parent, loss))
            child = mutation(site)
            if child != plan and child not in family.tried:
                break
        family.tried.append(child)
        # A change may put the goal a little further off.
        moves = child.moves + parent.plan.moves[len(plan.moves) :][:2] + rollout(lab, 1)
        return mutation, child.with_moves(moves[: max(length, len(plan.moves))])

    def _place(self, parent: Candidate, loss: Trial) -> int:
        """Mostly at or just before the move with which the loss parted from the win."""
        lab, rng = self._lab, self._lab.rng
        rows = min(len(parent.win.table), len(loss.table))
        if rows < 2 or rng.random() > TARGETED:
            return rng.randrange(len(parent.trimmed.moves) or 1)
        widened, span = lab.features.widened, lab.features.span
        gaps = np.abs(widened(parent.win.table[:rows]) - widened(loss.table[:rows]))
        distance = (gaps[:, span > 0] / span[span > 0]).sum(axis=1)
        growth = np.maximum(np.diff(distance), 0) + 1e-9
        (place,) = rng.choices(range(rows - 1), (growth / (0.1 + distance[:-1]) ** 2).tolist())
        return max(place - int(rng.expovariate(0.7)), 0)

    def _drop_the_settled(self) -> None:
        """A family ends when a member is reported, or turns out to copy what is."""
        kinds = self._lab.kinds.all
        has_news = sum(kind.length + 1 for kind in kinds) != self._known_kinds
        self._known_kinds = sum(kind.length + 1 for kind in kinds)
        self._families = [
            family
            for family in self._families
            if not any(member.candidate.is_retired for member in family.members)
            and (not has_news or self._lab.is_news(family.best.candidate.win))
        ]
