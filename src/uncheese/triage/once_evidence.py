"""Replays and shrinks one hit of what must never happen: one run is proof, however rare."""

from dataclasses import replace

from uncheese.oracles.base import Oracle
from uncheese.oracles.rules import ROUTE
from uncheese.results import Finding, Site
from uncheese.search.audit import Auditor
from uncheese.search.budget import Budget
from uncheese.search.evaluator import Evaluator, Trial
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.signatures import Signature
from uncheese.stats.sequential import STEADY_RUNS, AnySuccess, Scores
from uncheese.triage.failing_lines import failing_line
from uncheese.triage.measurement import FEW_RUNS, new_finding, play_the_same
from uncheese.triage.settings import SETTINGS
from uncheese.triage.sites import locate, site_before


class OnceEvidence:
    """Replays and shrinks a hit on its own seed. Its finding is right at every moment."""

    def __init__(
        self,
        oracle: Oracle,
        evaluator: Evaluator,
        auditor: Auditor,
        budget: Budget,
        hit: Trial,
        *,
        has_recurred: bool = False,
    ) -> None:
        """With `has_recurred`, the hit is itself a replay in a new process."""
        self._budget = budget
        self._oracle, self._auditor = oracle, auditor
        self._evaluator = replace(evaluator, like=hit.signature)
        self._is_logged_once = False  # by each process, so that every try needs a new one
        self._is_too_fast = False
        self.first_hit = self._reproduced = self._best = self._latest = hit
        self._recurs: bool | None = has_recurred or None
        self.needs_a_reset = False  # it happens in a used process, and not in a new one
        self._site: Site | None = None
        self._attempts = 1  # at each plan: more for a hit that its seed does not always bring
        self._runs = self._recurrences = 0
        self._scores = Scores()  # on other seeds
        self._chatter: list[Signature] = []

    @property
    def plan(self) -> Plan:
        return _up_to_the_hit(self._best)

    @property
    def is_confirmed(self) -> bool:
        """Whether it has happened as a player would meet it: in the first run of a new process."""
        is_racy = self._auditor.may_race and self.first_hit.signature.is_logged_at_start
        return bool(self._recurs or (self.first_hit.is_first_run and not is_racy))

    def finding(self) -> Finding | None:
        return self.sighting() if self.is_confirmed else None

    def sighting(self) -> Finding | None:
        """Returns what has been seen of it, confirmed or not, unless it came only of haste."""
        is_in_doubt = self._recurs is None and self._auditor.follows_wall_clock
        if self._is_too_fast or (is_in_doubt and not _is_a_fault(self._best)):
            return None
        best, (successes, trials) = self._best, self._scores.counts
        passed = [self.first_hit.signature] * self._oracle.is_local
        signature = best.signature.widened(self._chatter + passed)
        # Where luck picks the moment of a fault, the action at that moment says little.
        if self._recurs is False or (signature.causes and 2 * successes < trials):
            signature = replace(signature, actions=())
        inputs = self._evaluator.action_space.inputs(self.plan)
        finding = new_finding(self._oracle, inputs, best.seed, self._scores, signature)
        assert best.hit
        finding.recurs, finding.site = self._recurs, self._site
        finding.fault, finding.detail = best.hit.fault, best.hit.detail
        finding.recordings = [best.outcome.recording] if best.outcome.recording else []
        return finding

    def confirm(self) -> Task[bool]:
        """Replays it in a new process. Unless it comes back, the first run stays as it was."""
        if self._recurs is None and self.first_hit.signature.is_logged_at_start:
            if self._auditor.may_race:
                self._recurs = yield from self._comes_at_every_start()
            elif self.first_hit.is_first_run:
                self._recurs = True
        if self._recurs is None:
            yield from self._reproduce()
        elif self._recurs and self._site is None:
            yield from self._locate()
        return bool(self._recurs) and not self._is_too_fast

    def reproduce(self) -> Task[bool]:
        """Confirms it, and finds out whether shrinking can do without new processes."""
        is_confirmed = yield from self.confirm()
        if is_confirmed and self.first_hit.signature.is_logged and self.plan.moves:
            again = yield from self._replay(self.plan, self._attempts, new_process=False)
            self._is_logged_once = not any(again.values)
        return is_confirmed

    def _reproduce(self) -> Task[None]:
        scores = yield from self._replay(self.plan, self._oracle.effort.retries, new_process=True)
        if not any(scores.values):
            self.needs_a_reset = not self.is_confirmed and (yield from self._comes_after_a_reset())
            self._recurs = False
            return
        self._reproduced = self._best = self._latest
        self._attempts = min(2 * scores.asked - 1, 6)
        self._is_too_fast = yield from self._needs_speed()
        self._recurs = True
        yield from self._locate()

    def _comes_at_every_start(self) -> Task[bool]:
        for _ in range(STEADY_RUNS):
            if not any((yield from self._replay(self.plan, 1, new_process=True)).values):
                return False
        return True

    def _comes_after_a_reset(self) -> Task[bool]:
        """Whether a hit that no new process had comes at once in a used one, or with no move."""
        if not self.first_hit.outcome.faulted and not self.first_hit.signature.length:
            return True
        return any((yield from self._replay(self.plan, 1, new_process=False)).values)

    def _locate(self) -> Task[None]:
        if (step := self._step_of_site()) is not None:
            space, best = self._evaluator.action_space, self._best
            inputs = space.inputs(self.plan)
            self._keep((yield from locate(space.scenario, inputs, best.seed, step, best.outcome)))

    def _step_of_site(self) -> int | None:
        """Returns the step from which the hit followed, if it has a place."""
        inputs, hit = self._evaluator.action_space.inputs(self.plan), self._best.hit
        if not hit or not inputs.actions or self._oracle.kind == ROUTE:
            return None
        return min(hit.step - hit.lasted, inputs.steps - 1)

    def _keep(self, site: Site | None) -> None:
        self._site, best = site, self._best
        if site and best.hit and (code := self._auditor.info.code):
            site.line = failing_line(code, best.hit, best.outcome)

    def works(self, plan: Plan) -> Task[Plan | None]:
        scores = yield from self._replay(plan, self._attempts, new_process=self._is_logged_once)
        self._runs += scores.asked * (SETTINGS.runs_a_restart if self._is_logged_once else 1)
        self._recurrences += any(scores.values)
        return _up_to_the_hit(self._latest) if any(scores.values) else None

    def may_shrink(self) -> bool:
        effort, steps = self._oracle.effort, self._steps_of(self.plan)
        if self._runs >= effort.shrinking_runs or self._recurrences >= effort.recurrences:
            return False
        return self._budget.runs_left_of(steps) > 3  # to record and locate it

    def take_simpler(self, plan: Plan) -> None:
        """Takes the latest run, and its own site, since the budget may end before `measure`."""
        self._best, space = self._latest, self._evaluator.action_space
        if (step := self._step_of_site()) is not None:
            inputs = space.inputs(self.plan)
            if site := site_before(space.scenario, inputs, step, self._best.outcome):
                self._keep(site)

    def measure(self) -> Task[None]:
        if self.first_hit.signature.is_logged_at_start:  # so the search's own runs count it
            return
        # Shrinking may have ended on a run that needs a used process, or that is only slow.
        if self._best is not self._reproduced:
            scores = yield from self._replay(self.plan, self._attempts, new_process=True)
            self._best = self._latest if any(scores.values) else self._reproduced
            if self._auditor.follows_wall_clock and (yield from self._needs_speed()):
                self._best = self._reproduced
            yield from self._locate()
        evaluator, is_dear, plan = self._evaluator, self._is_logged_once, self.plan
        steps = self._steps_of(plan)
        affordable = min(
            max(SETTINGS.measuring_steps // steps, FEW_RUNS),
            SETTINGS.measuring_share * self._budget.runs_left_of(steps),
        )
        most = int(max(affordable * (not is_dear), STEADY_RUNS))
        most = min(most, self._oracle.effort.other_seeds)
        trials: list[Trial] = []
        for total in (STEADY_RUNS, *range(FEW_RUNS, most, FEW_RUNS), most):
            count = min(total, most) - len(trials)
            runs = [
                evaluator.run(plan, evaluator.seeds.draw(), new_process=is_dear)
                for _ in range(count)
            ]
            trials += yield from evaluator.play_runs([plan] * count, runs)
            hits = (t.success and t.signature.shares_cause(self._best.signature) for t in trials)
            # A fault leaves no states to compare.
            is_steady = play_the_same(trials) and not any(t.outcome.faulted for t in trials)
            if all(hits) and (is_steady or len(trials) >= FEW_RUNS):
                break
        trials = [trial for trial in trials if not trial.outcome.invalid]
        if not self._best.signature.is_logged:
            self._chatter = _scattered_causes(self._best.signature, trials)
        signature = self._best.signature.widened(self._chatter)
        self._scores.add(t.success and signature.shares_cause(t.signature) for t in trials)

    def _is_the_same(self, other: Signature) -> bool:
        """Whether a hit has its cause. A shorter way must not lead to another gap."""
        is_elsewhere = self._oracle.is_local and not self._best.signature.shares_place(other)
        return self.first_hit.signature.shares_cause(other) and not is_elsewhere

    def _steps_of(self, plan: Plan) -> int:
        return max(self._evaluator.action_space.inputs(plan).steps, 1)

    def _needs_speed(self) -> Task[bool]:
        """Whether it happens each time when sped up, and never at real speed.

        A fault is not asked, since a game that dies of haste has a race that a player may lose too.
        """
        auditor, best, scores = self._auditor, self._best, Scores()
        pace = auditor.pace_for(best.outcome.steps)
        is_asked = self._oracle.effort.at_real_speed and not _is_a_fault(best)
        if not pace or not is_asked or self._attempts > 1:
            return False
        run, tries = self._evaluator.run(self.plan, best.seed), STEADY_RUNS

        def play(count: int, pace: float = pace) -> Task[None]:
            outcomes = yield [auditor.replay(run, pace=pace, new_process=True)] * count
            scores.add(outcome.hit_by(best.oracle) is not None for outcome in outcomes)

        if (yield from AnySuccess(tries).run(scores, play)):
            return False
        yield from play(tries, pace=0)
        if scores.counts[0] < tries:
            return False
        auditor.count_too_fast(self.first_hit.trick)
        yield from auditor.note_the_wall_clock(run, pace, is_refuted=True)
        return True

    def _replay(self, plan: Plan, most: int, *, new_process: bool) -> Task[Scores]:
        """Plays a plan on the hit's seed until that has the same cause, and keeps that run."""
        scores, first = Scores(), self.first_hit
        record = new_process or self._steps_of(plan) <= SETTINGS.recorded_steps

        def play(count: int) -> Task[None]:
            trial = yield from self._evaluator.play_once(
                plan, first.seed, new_process=new_process, record=record
            )
            scores.add([trial.success and self._is_the_same(trial.signature)])
            if scores.values[-1]:
                self._latest = trial

        yield from AnySuccess(most).run(scores, play)
        return scores


def _is_a_fault(trial: Trial) -> bool:
    return trial.hit is not None and trial.hit.fault is not None


def _up_to_the_hit(trial: Trial) -> Plan:
    return trial.plan.with_moves(trial.plan.moves[: trial.signature.length])


def _scattered_causes(signature: Signature, trials: list[Trial]) -> list[Signature]:
    """Returns the signatures of runs that hit alike but for their words, if no words are usual.

    The game then only chatted before it died, and all those causes are one.
    """
    hits = [
        replace(trial.signature, place={})
        for trial in trials
        if trial.success and trial.signature.code == signature.code
    ]
    causes = [each.causes for each in hits]
    usual = max(map(causes.count, causes), default=0)
    is_scattered = 2 * len(hits) >= len(trials) and usual < SETTINGS.steady_cause_share * len(hits)
    return hits if is_scattered else []
