"""Proves, shrinks and measures one plan whose rate may be above a threshold."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from uncheese.results import Finding, Site
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.stats.rates import INTERVAL_TAIL, runs_to_prove
from uncheese.stats.sequential import (
    STEADY_RUNS,
    FixedCount,
    NonInferiority,
    RateAbove,
    SequentialTest,
)
from uncheese.triage.candidates import Candidate, Proof
from uncheese.triage.measurement import Measurement
from uncheese.triage.settings import SETTINGS
from uncheese.triage.sites import locate

if TYPE_CHECKING:
    from uncheese.triage.rate import RateStandard


class RateEvidence:
    """Proves first and shrinks after, so that an early end of the budget loses no finding.

    Where that is safe it shrinks first, and so needs only the shorter plan's proof.
    """

    def __init__(self, standard: "RateStandard", candidate: Candidate) -> None:
        self._standard, self._candidate, self.first_hit = standard, candidate, candidate.win
        self._proof: Measurement | None = None  # the latest that held
        self._pilot: Measurement | None = None  # stands in for a proof while a plan is shrunk
        plan = candidate.paused.runs.plan if candidate.paused else candidate.trimmed
        self._chain = [plan]  # each simpler than the one before
        self._has_lost = candidate.successes < candidate.trials  # on some seed, so luck has a part
        self._site: Site | None = None
        self._reserve = with_margin(standard.cost_of(candidate))  # runs for the last proof

    @property
    def plan(self) -> Plan:
        return self._proof.plan if self._proof else self._chain[0]

    @property
    def _known(self) -> Measurement:
        """The runs that a simpler plan must match."""
        known = self._proof or self._pilot
        assert known
        return known

    def finding(self) -> Finding | None:
        if self._proof is None:
            return None
        finding = self._proof.finding(self.first_hit)
        finding.same_on_every_seed &= not self._has_lost
        finding.site = self._site
        return finding

    def reproduce(self) -> Task[bool]:
        if not (yield from self._may_work_at_real_speed()):
            return False
        if self._has_room_to_shrink_first():
            pilot = self._standard.measurement(self.plan)
            yield from pilot.extend(STEADY_RUNS)
            for trial in pilot.trials:
                self._candidate.note(trial)
            if len(pilot.wins) < len(pilot.trials):
                return False  # so the search has yet to show that it is worth a proof
            self._pilot = pilot if pilot.wins and pilot.played_the_same else None
        return self._pilot is not None or (yield from self._prove_as_found())

    def _prove_as_found(self) -> Task[bool]:
        standard, candidate = self._standard, self._candidate
        most = SETTINGS.proof_margin * min(standard.cost_of(candidate), 2000)
        if standard.is_search_exhausted:
            most = max(most, min(standard.runs_left_for(self.plan), SETTINGS.longest_last_proof))
        proof = candidate.paused or standard.new_proof(self.plan, self.first_hit)
        candidate.paused, has_paused = proof, False

        def play(count: int) -> Task[None]:
            nonlocal has_paused
            told = len(proof.runs.trials)
            if not (has_paused := proof.runs.scores.asked > asked and standard.can_wait(candidate)):
                yield from proof.runs.extend(count)
            for trial in proof.runs.trials[told:]:
                candidate.note(trial)

        asked = proof.runs.scores.asked
        runs = yield from self._prove(proof, asked + most, play=play)
        if not has_paused:
            candidate.paused, candidate.proofs = None, candidate.proofs + 1
        if runs is not self._proof:
            yield from self._learn_from_failure(runs)
            return False
        candidate.is_retired = True
        cost = runs_to_prove(len(runs.wins) / len(runs.trials), standard.threshold, INTERVAL_TAIL)
        self._reserve = with_margin(cost)
        yield from self._locate()
        return True

    def _has_room_to_shrink_first(self) -> bool:
        """Whether it has shown no sign of luck, and the budget is in no danger of ending."""
        standard, own = self._standard, self._candidate
        runs = [own.win, *own.wins]
        is_steady = len({each.outcome.digest for each in runs}) == 1 and not self._has_lost
        is_ample = standard.runs_left_for(self.plan) > 2 * self._reserve
        is_usual = standard.shrinks and not standard.uses_papers_rule
        return is_steady and is_ample and is_usual and not (own.proofs or own.paused)

    def works(self, plan: Plan) -> Task[Plan | None]:
        """Tests that a plan hits about as often as the proven one.

        It plays the proof's own seeds, on which a harmless change wins and loses just as that did.
        """
        proof = self._known
        successes, trials = proof.scores.counts
        has_no_chance = successes == trials and proof.played_the_same
        other = self._standard.measurement(plan)
        other.first_seeds = proof.seeds_in_turn()

        def is_settled() -> bool:
            wins, asked = other.wins, other.scores.asked
            if asked == trials and len(wins) >= successes:
                return True
            is_steady = has_no_chance and other.always_wins
            # A plan that wins in another way may have a chance in it that this one has not.
            return is_steady and wins[0].signature.ends_like(proof.wins[0].signature)

        def play(count: int) -> Task[None]:
            is_refuted = successes == trials and len(other.wins) < other.scores.asked <= trials
            if not is_settled() and not is_refuted:
                # It stops at each point where that may settle it.
                stops = (at - other.scores.asked for at in (STEADY_RUNS, trials))
                yield from other.extend(min([count, *(each for each in stops if each > 0)]))

        test = NonInferiority((successes + 0.5) / (trials + 1), self._standard.threshold)
        if not (yield from test.run(other.scores, play)) and not is_settled():
            return None
        return plan.with_moves(plan.moves[: max(win.moves_used for win in other.wins)])

    def may_shrink(self) -> bool:
        # A policy seldom takes all the turns that it may.
        steps = max(trial.outcome.steps for trial in self._known.trials)
        # Where a proof already stands, it is no loss if the shorter plan's is cut off.
        needed = self._reserve / (SETTINGS.proof_margin if self._proof else 1)
        return self._standard.shrinks and self._standard.budget.runs_left_of(steps) > needed

    def take_simpler(self, plan: Plan) -> None:
        self._chain.append(plan)

    def measure(self) -> Task[None]:
        standard, chain, unshrunk = self._standard, self._chain, self._known
        # Small losses add up unseen. If the shortest does not hold, one from halfway may.
        for index in filter(None, dict.fromkeys((len(chain) - 1, len(chain) // 2))):
            proof = standard.new_proof(chain[index], unshrunk.wins[0])
            if (yield from self._prove(proof, self._reserve)) is self._proof:
                self._candidate.is_retired = True
                break
        if self._proof is None:
            yield from self._prove_as_found()
        elif self._proof is not unshrunk:
            yield from self._locate()
        if self._proof:
            yield from self._proof.record_both_ends()

    def _locate(self) -> Task[None]:
        assert self._proof
        space = self._standard.evaluator.action_space
        win = self._proof.wins[0]  # whose seed is the finding's
        inputs = space.inputs(win.asked)
        assert win.hit
        self._site = yield from locate(space.scenario, inputs, win.seed, win.hit.step - 1)

    def _prove(
        self,
        begun: Proof,
        most: float,
        play: Callable[[int], Task[None]] | None = None,
    ) -> Task[Measurement]:
        """Tests and audits a plan. The runs that it returns are now the proof, if that held."""
        standard, auditor = self._standard, self._standard.auditor
        proof = begun.runs
        test: SequentialTest = FixedCount(standard.threshold)
        if not standard.uses_papers_rule:
            test = RateAbove(standard.threshold, begun.level, most)
            if standard.is_search_exhausted:
                test = replace(test, hopeless=SETTINGS.last_proof_hopeless)
        if not (yield from test.run(proof.scores, play or proof.extend)):
            return proof
        if not (yield from standard.audit(proof)):
            anew = standard.new_proof(proof.plan, proof.wins[0])
            return (yield from self._prove(anew, most))
        # The shrunk plan needs no wait of its own, unless speed has been seen to matter.
        is_due = auditor.follows_wall_clock or not self._ends_as_before(proof)
        if is_due and not (yield from auditor.holds_at_real_speed(proof.played, standard.claim)):
            self._set_aside_as_too_fast()
            return proof
        self._has_lost |= len(proof.wins) < len(proof.trials)
        proof.drop_idle_rules()
        self._proof, standard.errors.claim_stands = proof, True
        return proof

    def _ends_as_before(self, proof: Measurement) -> bool:
        before = self._proof
        return before is not None and proof.wins[0].signature.ends_like(before.wins[0].signature)

    def _may_work_at_real_speed(self) -> Task[bool]:
        """In a game that is known to follow the wall clock, spares a proof that would be wasted."""
        auditor, win = self._standard.auditor, self.first_hit
        if auditor.follows_wall_clock:
            run = self._standard.evaluator.run(win.asked, win.seed)
            (outcome,) = yield [auditor.replay(run, pace=auditor.pace_for(win.outcome.steps))]
            if not self._standard.claim.is_supported_by(outcome):
                self._set_aside_as_too_fast()
                return False
        return True

    def _set_aside_as_too_fast(self) -> None:
        self._candidate.is_retired = True
        self._standard.auditor.count_too_fast(self.first_hit.trick)

    def _learn_from_failure(self, proof: Measurement) -> Task[None]:
        """After a proof that has not held, asks whether it lost because of a leak."""
        standard, candidate = self._standard, self._candidate
        if candidate.is_retired:
            return
        if len(proof.wins) > standard.threshold * len(proof.trials):
            return  # it only fell short
        yield from standard.auditor.look_for_a_leak(proof.played, standard.claim)
        # A leak may as well have taken its wins away, so it gets a proof in new processes.
        is_untried = not any(run.new_process for run, _ in proof.played)
        candidate.is_retired = not is_untried if standard.auditor.leaks else not proof.wins


def with_margin(cost: float) -> float:
    """Returns the runs to keep for a proof that is expected to take these."""
    return min(SETTINGS.proof_margin * cost, 600) + 40
