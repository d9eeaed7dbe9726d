"""Go-Explore's second phase, robustification: makes a lucky success reliable.

Each success founds a lineage. Thompson sampling picks a lineage and a member of it, which is then
tested further or mutated. A child's first run is on a seed that its parent lost, and it lives only
if it wins there. Where a seed repeats, that spares the many runs that it would take to tell a
harmless change from a helpful one.
"""

import random
from collections import deque
from dataclasses import dataclass

import numpy as np

from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.model import GameModel
from uncheese.hunt.mutators import (
    MOVE_MUTATORS,
    VALUE_MUTATORS,
    MutationSite,
    Mutator,
    nudge,
    rollout,
)
from uncheese.hunt.settings import SETTINGS
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.stats.rates import chance_above, clearly_above
from uncheese.triage.candidates import Candidate
from uncheese.triage.rate import RateStandard


@dataclass(eq=False)
class Member:
    """A candidate in a lineage, with a guess at its rate."""

    candidate: Candidate
    guess: float  # its rate, before any test of its own
    tests: int = 0  # asked for, so counting those still in flight
    children: int = 0

    @property
    def mean(self) -> float:
        candidate = self.candidate
        return (candidate.successes + SETTINGS.member_prior_runs * self.guess) / (
            candidate.trials + SETTINGS.member_prior_runs
        )

    @property
    def needs_testing(self) -> bool:
        """Whether to test it before it is mutated again.

        The more that is built on it, the better its rate must be known.
        """
        return not self.candidate.losses or self.tests < 3 + self.children / 3

    def draw_rate(self, rng: random.Random) -> float:
        mean, weight = self.mean, self.candidate.trials + SETTINGS.member_prior_runs
        return rng.betavariate(mean * weight, (1 - mean) * weight)

    def odds_above(self, bar: float) -> float:
        """Returns the chance that its rate is above the bar.

        Tests still in flight are taken to fall on the bar, so that not too many are asked.
        """
        candidate = self.candidate
        waiting = max(self.tests - candidate.trials, 0)
        return chance_above(candidate.successes + bar * waiting, candidate.trials + waiting, bar)


class Lineage:
    """A success from exploring, and the plans that were mutated from it."""

    def __init__(self, founder: Member) -> None:
        self.members = [founder]
        self.best = founder
        self.tried: deque[Plan] = deque(maxlen=100)
        self.idle = 0  # runs since it last made progress
        self.record = 0.0

    @property
    def staleness_weight(self) -> float:
        return 1 / (1 + self.idle / SETTINGS.stale_after_runs)

    @property
    def promise(self) -> float:
        return self.best.mean * self.staleness_weight

    def add(self, child: Member) -> None:
        self.members.append(child)
        if len(self.members) > SETTINGS.most_members:
            self.members.remove(min(self.members, key=lambda member: member.mean))

    def note_test_of(self, member: Member) -> None:
        self.best = max(self.members, key=lambda each: each.mean)
        rate = member.candidate.cautious_mean
        if member.candidate.trials >= 6 and rate > self.record + SETTINGS.least_progress:
            self.record, self.idle = rate, 0


@dataclass
class _Survival:
    """How often plans of one origin have lived through their first runs."""

    lived: float = 1.0
    died: float = 4.0

    def note(self, has_lived: bool) -> None:
        self.lived += has_lived
        self.died += not has_lived


class Robustifier:
    """Tests and mutates the members of the most promising lineages."""

    def __init__(self, context: HuntContext, model: GameModel, exploits: RateStandard) -> None:
        self._context, self._model, self._exploits = context, model, exploits
        self._lineages: list[Lineage] = []
        self._scores = {mutator: _Survival() for mutator in MOVE_MUTATORS + VALUE_MUTATORS}
        self._founders = _Survival(0.5, 1.0)
        self._buckets_seen = 0
        self.record, self._idle = 0.0, 0  # the best rate of any lineage, and the tasks since

    def adopt(self, win: Trace) -> None:
        """Founds a lineage with a success, unless that copies a finding."""
        if not self._context.triage.is_new(win):
            return
        candidate = Candidate(win.plan, win)
        usual = self._founders.lived / (self._founders.lived + self._founders.died)
        self._lineages.append(Lineage(Member(candidate, max(usual, 0.3))))
        if len(self._lineages) > SETTINGS.most_lineages:
            self._lineages.remove(min(self._lineages, key=lambda each: each.promise))

    def budget_share(self) -> float:
        """Returns the share of runs that it asks for: more near the threshold, less if stuck."""
        self._drop_the_settled()
        promise = max((lineage.promise for lineage in self._lineages), default=0.0)
        share = min(SETTINGS.most_robustifying_share, 1.5 * promise / self._context.threshold)
        return share / (1 + self._idle / SETTINGS.stuck_after_runs)

    def next_task(self) -> Task[None]:
        rng = self._context.rng
        self._idle += 1
        if rng.random() < SETTINGS.challenge_odds and (lineage := self._challenger()):
            return self._test(lineage, lineage.best)
        lineage = max(
            self._lineages, key=lambda each: each.best.draw_rate(rng) * each.staleness_weight
        )
        member = max(lineage.members, key=lambda each: each.draw_rate(rng))
        lineage.idle += 1
        return (
            self._test(lineage, member) if member.needs_testing else self._mutate(lineage, member)
        )

    def _challenger(self) -> Lineage | None:
        """Returns the lineage likeliest to be clearly over the threshold, however stale."""
        threshold = self._context.threshold
        bar = clearly_above(threshold)
        hopeful = (lineage for lineage in self._lineages if lineage.best.mean > threshold)
        lineage = max(hopeful, key=lambda each: each.best.odds_above(bar), default=None)
        odds = lineage.best.odds_above(bar) if lineage else 0
        return lineage if odds > SETTINGS.least_challenger_chance else None

    def _test(self, lineage: Lineage, member: Member) -> Task[None]:
        member.tests += 1
        (trial,) = yield from self._context.play([member.candidate.plan])
        member.candidate.note(trial)
        self._exploits.enter(member.candidate)
        self._model.has_luck |= not trial.success  # since the plan has won on another seed
        self._model.learn_from_reset(trial)
        lineage.note_test_of(member)
        if lineage.record > self.record:
            self.record, self._idle = lineage.record, 0
        if len(lineage.members) == 1 and member.candidate.trials <= 2:
            self._founders.note(trial.success)

    def _mutate(self, lineage: Lineage, parent: Member) -> Task[None]:
        parent.children += 1
        context, losses = self._context, parent.candidate.losses
        losses = context.rng.sample(
            losses, min(len(losses), 1 + int(SETTINGS.most_rematches * parent.mean))
        )
        mutator, plan = self._child(lineage, parent.candidate, context.trace_of(losses[0]))
        guess = parent.mean
        for loss in losses:
            (trial,) = yield from context.play([plan], [loss.seed])
            self._model.learn_from_reset(trial)
            if not trial.success:
                self._scores[mutator].note(False)
                return
            plan, guess = trial.plan, guess + SETTINGS.gain_a_rematch * (1 - guess)
        self._scores[mutator].note(True)
        if context.triage.is_new(trial):
            child = Member(Candidate(plan, trial), guess)
            lineage.add(child)
            yield from self._test(lineage, child)

    def _child(self, lineage: Lineage, parent: Candidate, loss: Trace) -> tuple[Mutator, Plan]:
        context, rng = self._context, self._context.rng
        plan, length = parent.trimmed, context.action_space.length
        usable = MOVE_MUTATORS * bool(length) + VALUE_MUTATORS * bool(
            context.action_space.variables(plan)
        )
        scores = [self._scores[mutator] for mutator in usable]
        weights = [rng.betavariate(score.lived, score.died) for score in scores]
        relatives = [member.candidate.plan for member in lineage.members]
        for _ in range(8):
            (mutator,) = rng.choices(usable, weights) if usable else (nudge,)
            site = MutationSite(
                context, self._model, parent.win, relatives, plan, self._place(parent, loss)
            )
            child = mutator(site)
            if child != plan and child not in lineage.tried:
                break
        lineage.tried.append(child)
        # A change may put the goal a little further off.
        moves = child.moves + parent.plan.moves[len(plan.moves) :][:2] + rollout(context, 1)
        return mutator, child.with_moves(moves[: max(length, len(plan.moves))])

    def _place(self, parent: Candidate, loss: Trace) -> int:
        """Picks where to mutate: mostly at or just before where the loss parted from the win."""
        context, rng = self._context, self._context.rng
        win = context.trace_of(parent.win)
        rows = min(len(win.table), len(loss.table))
        if rows < 2 or rng.random() > SETTINGS.targeted_odds:
            return rng.randrange(len(parent.trimmed.moves) or 1)
        fields, archive = context.fields, self._model.archive
        widened, columns = fields.widened, list(archive.fitted.columns if archive else ())
        gaps = np.abs(widened(win.table[:rows]) - widened(loss.table[:rows]))
        distance = (gaps[:, columns] / (fields.high - fields.low)[columns]).sum(axis=1)
        growth = np.maximum(np.diff(distance), 0) + 1e-9
        (place,) = rng.choices(range(rows - 1), (growth / (0.1 + distance[:-1]) ** 2).tolist())
        return max(place - int(rng.expovariate(0.7)), 0)

    def _drop_the_settled(self) -> None:
        """Drops each lineage whose best has been reported, or copies a finding."""
        triage = self._context.triage
        has_news = triage.buckets.changes != self._buckets_seen
        self._buckets_seen = triage.buckets.changes
        if has_news:
            self.record, self._idle = 0.0, 0
        self._lineages = [
            lineage
            for lineage in self._lineages
            if not lineage.best.candidate.is_retired
            and (not has_news or triage.is_new(lineage.best.candidate.win))
        ]
