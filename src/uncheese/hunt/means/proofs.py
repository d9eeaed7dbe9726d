"""Decides when the leader of a contest is worth a proof, and reports those that hold."""

import math
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from uncheese.explore.context import HuntContext
from uncheese.hunt.leads import LEAD_RUNS
from uncheese.hunt.means.contest import Contest, Entry, parts_of
from uncheese.hunt.policies.families import ANY_RULE
from uncheese.hunt.race import FEW, RACED_RUNS
from uncheese.results import Finding, Measure
from uncheese.runs import GOAL, Purpose
from uncheese.search.audit import SETTINGS as AUDITS
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.stats import means
from uncheese.stats.alpha import ErrorBudget
from uncheese.stats.rates import INTERVAL_TAIL
from uncheese.stats.sequential import MeanAbove
from uncheese.triage.comparison import MOST_OF_A_GAIN, Comparison, NormalPlay, gain_of
from uncheese.triage.settings import SETTINGS
from uncheese.triage.shrink import PATIENCE, passes_for, shrink

MOST_PAIRS = 300  # that a proof must play, which meet what happens on one seed in a hundred
NEARLY_ALL = 0.95  # of a gain
MARGIN = 1.5  # on the steps that a last proof is expected to take


class Proved(NamedTuple):
    """A finding, with by how much it beat normal play on each seed in turn."""

    finding: Finding
    gaps: list[float]
    is_cut_short: bool = False


class Proofs:
    """Shrinks and proves the leader, and a simpler plan that has most of its gain.

    The contest never hears of a proof's runs, so all proofs can share those of normal play.
    """

    def __init__(self, context: HuntContext, contest: Contest) -> None:
        self._context, self._contest, self._triage = context, contest, context.triage
        earlier = self._triage.earlier
        strategies = (each for each in earlier.findings if each.evidence == "mean")
        self._proved = [Proved(each, [gain_of(each)] * each.trials) for each in strategies]
        self._errors = ErrorBudget(earlier.error_spent.get(GOAL, 0.0), bool(self._proved))
        evaluator = replace(context.evaluator, purpose=Purpose.CONFIRM)
        self._normal = NormalPlay(evaluator, self._triage.auditor.leaks)
        self._done: set[Plan] = set()  # whether or not it held
        self._held: set[Plan] = set()
        self._unproved: Comparison | None = None

    @property
    def error_spent(self) -> float:
        return self._errors.spent

    def leads(self) -> list[Finding]:
        proof = None if self._proved else self._unproved
        lead = proof.finding() if proof else None
        return (
            [lead] if proof and lead and gain_of(lead) > means.error_of(proof.gaps.values) else []
        )

    def notes(self) -> list[str]:
        """Says so if a strategy's unfinished games are set against normal play's finished ones."""
        cut_short = [each.finding.inputs for each in self._proved if each.is_cut_short]
        if not any(each.finding.inputs in cut_short for each in self._triage.buckets.reported()):
            return []
        return [
            "Most games of a strategy were cut off by `length`, while normal play got to the end. "
            "Raise `length` under [hunt] to compare finished games."
        ]

    def try_again(self) -> None:
        """Lets the plans whose proofs did not hold have another."""
        self._done &= self._held

    def baseline(self) -> Measure | None:
        """Returns the mean of normal play: beside the best finding, or else in all its runs."""
        for bucket in self._triage.buckets.reported():
            if bucket.finding.baseline:
                return bucket.finding.baseline
        searched, contest = self._contest.normal.outcomes.values(), self._contest
        return contest.scale.measure([*searched, *(each for _, each in self._normal.played)])

    def next_task(self) -> Task[None] | None:
        contest = self._contest
        entry = contest.leader if self._is_open(contest.leader) else self._simpler()
        if entry is None or not self._is_due(entry):
            return None
        return self._settle(entry)

    def _is_open(self, entry: Entry) -> bool:
        is_random = not entry.plan.moves and entry.plan.policy == (ANY_RULE,)
        is_normal = entry.is_normal or (is_random and not self._context.scenario.bot)
        return not is_normal and entry.plan not in self._done

    def _simpler(self) -> Entry | None:
        """Returns the simplest plan with most of the leader's gain, if it awaits a proof."""
        contest = self._contest
        if not self._proved or contest.idle.bit_count() != 1:  # as a look takes a while
            return None
        least = MOST_OF_A_GAIN * contest.gain(contest.leader)
        good = [
            each
            for each in contest.entries.values()
            if len(each.outcomes) >= 2 * FEW and contest.gain(each) >= least
        ]
        best = min(good, key=lambda each: (parts_of(each.plan), -contest.gain(each)), default=None)
        is_simpler = best and parts_of(best.plan) < parts_of(contest.leader.plan)
        return best if best and is_simpler and self._is_open(best) else None

    def _is_due(self, entry: Entry) -> bool:
        """Whether a proof is cheap beside the search so far, or it is now or never."""
        budget, contest = self._context.budget, self._contest
        left = budget.runs_left_of(entry.steps_a_run)
        shrinking = 2 * FEW * min(parts_of(entry.plan) - 1, 2 * FEW)
        cost = self._runs_for(entry) + shrinking
        spent = budget.steps / entry.steps_a_run
        if left < MARGIN * cost + FEW * self._longest_run() / entry.steps_a_run:
            # A faint gain is not worth half of the search, and one that cannot be proved is a lead.
            if cost >= left:
                return left < max(spent * SETTINGS.proof_share, min(spent, FEW * FEW))
            is_faint = self._pairs_for(entry) > max(self._least_pairs(entry), LEAD_RUNS / 2)
            return left < spent * (1 / 2 if is_faint else 1)
        is_settled = not self._proved or contest.idle >= FEW
        share = SETTINGS.proof_share if self._proved else 1 / 2
        return is_settled and cost < spent * (1 if self._context.config.max_findings else share)

    def _longest_run(self) -> int:
        """Returns the steps that the budget sets aside for a run."""
        return self._context.action_space.inputs(self._contest.leader.plan).steps

    def _pairs_for(self, entry: Entry) -> float:
        """Estimates the seeds that a proof would take."""
        contest = self._contest
        spread = contest.gap(contest.normal, entry).spread
        test = means.MeanBettingTest(0, contest.scale.gaps, np.array([-spread, spread]))
        doubt = spread / math.sqrt(max(min(len(entry.outcomes), len(contest.normal.outcomes)), 1))
        growth = test.growth(contest.gain(entry) - doubt / 2).max()
        level = min(self._errors.peek(), INTERVAL_TAIL)
        needed = math.log(len(means.STAKES) / 2 / level) / growth if growth > 0 else math.inf
        return max(needed, self._least_pairs(entry))

    def _least_pairs(self, entry: Entry) -> int:
        """Returns the seeds that a proof plays however well it goes, to meet a rare, large loss."""
        budget, steps = self._context.budget, entry.steps_a_run + self._contest.normal.steps_a_run
        left = min(
            budget.runs_left_of(steps), budget.runs_left / 2 if budget.limits.runs else math.inf
        )
        fits = left + min(budget.steps / steps, budget.runs / 2)
        room = (left - self._audit_runs(left)) / 2
        least = min(max(min(fits / FEW, LEAD_RUNS), SETTINGS.proof_share * fits), room, MOST_PAIRS)
        return max(int(least), 2 * FEW, len(self._normal.played))

    def _audit_runs(self, pairs: float) -> int:
        return self._triage.auditor.runs_for(min(pairs, RACED_RUNS), FEW + 1)

    def _runs_for(self, entry: Entry) -> float:
        """Estimates what a proof and its audit would cost, in runs as long as the plan's own."""
        pairs, auditor, budget = self._pairs_for(entry), self._triage.auditor, self._context.budget
        normal = max(pairs - len(self._normal.played), 0)
        if budget.limits.runs is None:
            normal *= self._contest.normal.steps_a_run / entry.steps_a_run
        waits = budget.runs_in(auditor.seconds_for(FEW, entry.steps_a_run))
        return pairs + normal + self._audit_runs(pairs) + waits

    def _settle(self, entry: Entry) -> Task[None]:
        ledger, contest = self._context.ledger, self._contest
        self._done.add(entry.plan)
        shrunk = yield from ledger["shrinking"].charged(self._shrunk(entry))
        if contest.leader is entry:
            contest.put_first(shrunk)
        if shrunk is entry or self._is_open(shrunk):
            self._done.add(shrunk.plan)
            yield from ledger["proving"].charged(self._prove(shrunk, self._pairs_for(entry)))

    def _shrunk(self, entry: Entry) -> Task[Entry]:
        """Drops each part that a plan does no worse without."""
        context, contest, budget = self._context, self._contest, self._context.budget
        last_step = budget.steps + max(SETTINGS.shrinking_steps, budget.steps / FEW)
        reserve, parts = self._runs_for(entry), parts_of(entry.plan)

        def works(plan: Plan) -> Task[Plan | None]:
            nonlocal parts
            other = contest.entry(plan, entry.patience)
            if not (yield from contest.matches(other, entry, is_simpler=parts_of(plan) < parts)):
                return None
            parts = parts_of(plan)
            return plan

        def may_go_on() -> bool:
            has_room = budget.runs_left_of(entry.steps_a_run) > MARGIN * reserve
            return has_room and budget.steps < last_step

        passes = [_only_the_script, *passes_for(entry.plan, context.action_space)]
        plan = yield from shrink(entry.plan, passes, works, may_go_on, PATIENCE)
        return entry if plan == entry.plan else contest.entry(plan)

    def _begun(self, plan: Plan) -> Task[Comparison]:
        """Begins a proof with a look for a leak, which would otherwise waste all of it."""
        auditor = self._triage.auditor
        if not auditor.leaks:
            proof = Comparison(plan, self._normal, self._contest.scale)
            yield from proof.extend(1)
            yield from auditor.look_for_a_leak(proof.played, proof.claim)
            if not auditor.leaks:
                return proof
        if not self._normal.restarts:
            self._normal = NormalPlay(self._normal.evaluator, restarts=True)
        return Comparison(plan, self._normal, self._contest.scale)

    def _prove(self, entry: Entry, pairs: float) -> Task[None]:
        auditor = self._triage.auditor
        proof = self._unproved = yield from self._begun(entry.plan)
        level, least = min(self._errors.take(), INTERVAL_TAIL), self._least_pairs(entry)
        most = SETTINGS.proof_margin * pairs
        if not (yield from proof.passes(partial(MeanAbove, level=level, least=least, most=most))):
            return
        restarts = AUDITS.fewest_restarts * bool(self._proved)
        is_sound = yield from auditor.is_free_of_leaks(proof.played, proof.claim, restarts)
        if not is_sound or not (yield from auditor.holds_at_real_speed(proof.played, proof.claim)):
            self._unproved = None
            if auditor.leaks and not self._normal.restarts:
                yield from self._prove(entry, pairs)
            return
        self._errors.claim_stands, self._unproved = True, None
        self._held.add(entry.plan)
        others = self._proved
        self._report(others, proof)
        yield from proof.record()
        self._report(others, proof)

    def _report(self, others: list[Proved], proof: Comparison) -> None:
        """Reports the best strategy so far, and the simplest that has most of its gain."""
        finding = proof.finding()
        assert finding
        others = [each for each in others if each.finding.inputs != finding.inputs]
        self._proved = [*others, Proved(finding, proof.gaps.values, proof.is_mostly_cut_short)]
        # Where luck has a part, a few percent more are not worth a further rule.
        best = self._simplest(1 if finding.same_on_every_seed else NEARLY_ALL)
        simplest = self._simplest(MOST_OF_A_GAIN)
        self._triage.buckets.put_strategies([best] + [simplest] * (simplest is not best))

    def _simplest(self, share: float) -> Finding:
        """Returns the simplest strategy with a share of the best gain, on their shared seeds."""
        seeds = min(len(each.gaps) for each in self._proved)
        gains = [(fmean(each.gaps[:seeds]), each.finding) for each in self._proved]
        most = max(gain for gain, _ in gains)
        good = [(gain, each) for gain, each in gains if gain >= share * most or gain == most]
        return min(good, key=lambda pair: (parts_of(pair[1]), -pair[0]))[1]


def _only_the_script(plan: Plan) -> list[Plan]:
    return [Plan(plan.values, plan.moves)] if plan.moves and plan.plays_on else []
