"""Makes lucky successes reliable.

Each success that the explorer brings founds a family. Thompson sampling picks a family and a member
of it, which is then tested further or mutated. A child's first run is on a seed that its parent
lost, and it lives only if it wins there: where a seed repeats, that spares the many runs that it
would take to tell a harmless change from a helpful one.
"""

from dataclasses import dataclass

import numpy as np

from uncheese.evidence.rates import clearly_above
from uncheese.hunt.auto.atlas import Atlas
from uncheese.hunt.auto.family import Family, Member
from uncheese.hunt.auto.moves import rollout
from uncheese.hunt.auto.mutations import MOVE_MUTATIONS, VALUE_MUTATIONS, Mutation, Site, nudge
from uncheese.hunt.candidate import Candidate, Trial
from uncheese.hunt.kinds import Kind
from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import Plan
from uncheese.search.protocol import Task

MOST_FAMILIES = 16
MOST_REMATCHES = 3  # the surer the parent, the more of its lost seeds a child must win
GAIN = 0.25  # of the gap to certainty, guessed for each of those that it wins
CHALLENGES = 0.4
CHALLENGE_ODDS = 0.4
TARGETED = 0.6
MOST_APPETITE = 0.85


@dataclass
class _Score:
    """How often plans of one origin have lived through their first runs."""

    lived: float = 1.0
    died: float = 4.0

    def note(self, has_lived: bool) -> None:
        self.lived += has_lived
        self.died += not has_lived


class Breeder:
    def __init__(self, lab: Lab, atlas: Atlas) -> None:
        self._lab, self._atlas = lab, atlas
        self._families: list[Family] = []
        self._scores = {mutation: _Score() for mutation in MOVE_MUTATIONS + VALUE_MUTATIONS}
        self._founders = _Score(0.5, 1.0)
        self._known_kinds: list[Kind] = []

    def adopt(self, win: Trial) -> None:
        lab = self._lab
        if not lab.is_news(win):
            return
        candidate = Candidate(win.plan, win)
        if lab.seeks_bug:
            lab.enter(candidate)
            return
        usual = self._founders.lived / (self._founders.lived + self._founders.died)
        self._families.append(Family(Member(candidate, max(usual, 0.3))))
        if len(self._families) > MOST_FAMILIES:
            self._families.remove(min(self._families, key=lambda each: each.promise))

    def appetite(self) -> float:
        """The share of the runs that it asks for: more as it nears the threshold, less if stuck."""
        self._drop_the_settled()
        promise = max((family.promise for family in self._families), default=0.0)
        return min(MOST_APPETITE, 1.5 * promise / self._lab.threshold)

    def next_task(self) -> Task[None]:
        rng = self._lab.rng
        if rng.random() < CHALLENGES and (family := self._challenger()):
            return self._test(family, family.best)
        family = max(self._families, key=lambda each: each.best.draw_rate(rng) * each.vigour)
        member = max(family.members, key=lambda each: each.draw_rate(rng))
        family.idle += 1
        return self._test(family, member) if member.needs_testing else self._mutate(family, member)

    def _challenger(self) -> Family | None:
        """The one whose best is likeliest to be clearly over the threshold, however stale it is."""
        threshold = self._lab.threshold
        bar = clearly_above(threshold)
        hopeful = (family for family in self._families if family.best.mean > threshold)
        family = max(hopeful, key=lambda each: each.best.odds_above(bar), default=None)
        return family if family and family.best.odds_above(bar) > CHALLENGE_ODDS else None

    def _test(self, family: Family, member: Member) -> Task[None]:
        member.tests += 1
        (trial,) = yield from self._lab.test(member.candidate, 1)
        self._atlas.learn(trial)
        family.note_test_of(member)
        if len(family.members) == 1 and member.candidate.trials <= 2:
            self._founders.note(trial.success)

    def _mutate(self, family: Family, parent: Member) -> Task[None]:
        parent.children += 1
        lab, losses = self._lab, parent.candidate.losses
        losses = lab.rng.sample(losses, min(len(losses), 1 + int(MOST_REMATCHES * parent.mean)))
        mutation, plan = self._child(family, parent.candidate, losses[0])
        guess = parent.mean
        for loss in losses:
            (trial,) = yield from lab.play([plan], [loss.seed])
            self._atlas.learn(trial)
            if not trial.success:
                self._scores[mutation].note(False)
                return
            plan, guess = trial.plan, guess + GAIN * (1 - guess)
        self._scores[mutation].note(True)
        if lab.is_news(trial):
            child = Member(Candidate(plan, trial), guess)
            family.add(child)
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
        lab = self._lab
        has_news = lab.kinds.all != self._known_kinds
        self._known_kinds = list(lab.kinds.all)
        self._families = [
            family
            for family in self._families
            if not family.best.candidate.is_retired
            and (not has_news or lab.is_news(family.best.candidate.win))
        ]
