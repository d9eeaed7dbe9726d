"""Audits the runs behind a claim: would a player have got the same?

A player has a newly started game, and plays at real speed. A study's runs share a process, in which
a static may outlive the reset, and they come far faster than any timer on the wall clock expects.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from statistics import fmean, pstdev

from uncheese.runs import ERROR, GameInfo, Outcome, Purpose, Run
from uncheese.search.budget import Budget
from uncheese.search.repeats import first_difference
from uncheese.search.task import Task
from uncheese.stats.sequential import STEADY_RUNS, AsHighAsUsual, Scores

Trick = tuple[str, frozenset[str]]  # an oracle, and the actions that a hit used
Played = Sequence[tuple[Run, Outcome]]


@dataclass(frozen=True)
class AuditSettings:
    """The tuning numbers of an audit."""

    miss: float = 0.05  # the chance that runs in new processes all bear out a false claim
    fewest_restarts: int = 2  # for a trick like one that has passed an audit
    slow_start_seconds: float = 2.0  # over this, a map audits less often
    early_share: float = 0.06  # of the runs, that may be played again in the used process
    most_early_replays: int = 30
    clear_rise: float = 2.5  # standard errors, from a proof's early runs to its late ones

    longest_paced_run: float = 30.0  # seconds; a longer run is slowed down only this far
    paced_share: float = 0.2  # of a time limit, for one run
    first_paced_seconds: float = 1.5  # for runs beyond the first, while all goes well
    most_first_paced_runs: int = 4
    most_paced_seconds: float = 60.0  # once there is doubt
    too_fast_retries: tuple[int, ...] = (4, 32, 256, 2048)  # among the hits of one such trick


SETTINGS = AuditSettings()


@dataclass(frozen=True)
class Claim:
    """That the mean score of some runs is above a threshold."""

    score: Callable[[Outcome], float]  # NaN for a run that counts in no rate
    threshold: float
    is_rate: bool = True

    def is_supported_by(self, outcome: Outcome) -> bool:
        return self.score(outcome) > self.threshold

    @property
    def runs_to_doubt(self) -> int:
        """How many runs are unlikely all to support it, if it is false."""
        chance = min(max(self.threshold, 0.05), 0.95) if self.is_rate else 0.5
        return max(math.ceil(math.log(SETTINGS.miss) / math.log(chance)), SETTINGS.fewest_restarts)

    def negated(self) -> "Claim":
        """Returns the claim that the mean is below the threshold."""
        top = float(self.is_rate)
        return Claim(partial(self._shortfall, top), top - self.threshold, self.is_rate)

    def _shortfall(self, top: float, outcome: Outcome) -> float:
        return top - self.score(outcome)


class Auditor:
    """Audits one search's claims, and remembers what that showed of the game."""

    def __init__(self, info: GameInfo, budget: Budget) -> None:
        self.info, self._budget = info, budget
        self.leaks = info.leaks  # then each run of a proof needs a new process
        self.follows_wall_clock = False
        self.is_repeatable = info.repeatable
        self._failed_proofs = 0
        self._too_fast: Counter[Trick] = Counter()
        self._notes: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        """Sentences for the summary."""
        return list(self._notes.values())

    @property
    def may_race(self) -> bool:
        """Whether the game's threads may meet its start in an order that no player sees."""
        return self.info.has_offers and not self.info.ignores_wall_clock

    @property
    def starts_slowly(self) -> bool:
        return self.info.start_seconds > SETTINGS.slow_start_seconds

    def restarts_for(self, claim: Claim) -> int:
        """Returns the runs in new processes that it takes to rule out a leak behind a claim.

        However slow a start is, fewer could not tell a trick that often wins from a reliable one.
        """
        # With no replay to compare, twice as many would only just keep to the study's error.
        return claim.runs_to_doubt if self.is_repeatable else 7 * claim.runs_to_doubt // 3

    def seconds_for(self, restarts: int, paced_steps: float = 0) -> float:
        """Estimates how long an audit waits for the game."""
        paced = paced_steps * self.pace_for(paced_steps)
        starting = restarts * self.info.start_seconds
        return starting + paced + SETTINGS.first_paced_seconds * bool(paced)

    def runs_for(self, new_runs: float, restarts: int, paced_steps: float = 0) -> int:
        """Estimates the runs that an audit takes."""
        paced = SETTINGS.most_first_paced_runs * bool(self.pace_for(paced_steps))
        return paced + (restarts + _early_replays(new_runs) if self.is_repeatable else 8 * restarts)

    def is_free_of_leaks(
        self, played: Played, claim: Claim, restarts: int = 0, new_runs: int = 0
    ) -> Task[bool]:
        """Shows that these runs played as first runs of a process do, or else sets `leaks`.

        Early runs that went against the claim are played again in the used process, and late ones
        that support it in new processes. A leak that made the claim would change one or the other.
        A caller that audits again and again says how many of the runs are new, and may ask for
        fewer `restarts` than a first audit takes.
        """
        if all(run.new_process for run, _ in played):
            return True
        if self.leaks:
            return False
        first = [outcome for run, outcome in played if run.new_process]
        if self.is_repeatable:
            most = _early_replays(new_runs or len(played))
            against = [each for each in played if claim.score(each[1]) <= claim.threshold]
            supporting = [each for each in played if claim.is_supported_by(each[1])]
            count = restarts or max(self.restarts_for(claim) - len(first), SETTINGS.fewest_restarts)
            late = [each for each in supporting if not each[0].new_process][-count:]
            yield from self._compare(against[:most], new_process=False)
            yield from self._compare(late, new_process=True)
        if not self.is_repeatable:
            is_full = not restarts or _rises(_scores(played, claim))
            least = max(self.restarts_for(claim) if is_full else restarts, len(first) + 1)
            # A game may turn out unrepeatable in a study's last audit, which kept no runs for that.
            paced = SETTINGS.most_first_paced_runs * bool(self.pace_for(1))
            left = self._budget.runs_left_of(max(outcome.steps for _, outcome in played))
            room = max(len(first) + left - paced, claim.runs_to_doubt)
            least, most = int(min(least, room)), int(min(4 * max(least, claim.runs_to_doubt), room))
            holds = yield from _scores_as_high(played, claim, first, least, most, new_process=True)
            self.leaks = not holds
        return not self.leaks

    def look_for_a_leak(self, played: Played, claim: Claim) -> Task[None]:
        """Asks, ever more rarely, whether a leak had a part in a proof that has not held."""
        self._failed_proofs += 1
        if self._failed_proofs.bit_count() == 1:
            used = (each for each in played if not each[0].new_process)
            last_win_and_loss = {claim.is_supported_by(each[1]): each for each in used}
            yield from self._compare([*last_win_and_loss.values()], new_process=True)

    def pace_for(self, steps: float) -> float:
        """Returns the seconds a step for a run at real speed, or 0 if speed cannot matter."""
        if not self.info.step_seconds or self.info.ignores_wall_clock or not steps:
            return 0.0
        limit = self._budget.limits.seconds or math.inf
        longest = min(SETTINGS.longest_paced_run, SETTINGS.paced_share * limit)
        return min(self.info.step_seconds, longest / steps)

    def pace_if_it_matters(self, steps: int) -> float:
        """Returns the pace for a game that is known to follow the wall clock, or else 0."""
        return self.pace_for(steps) if self.follows_wall_clock else 0.0

    def holds_at_real_speed(self, played: Played, claim: Claim) -> Task[bool]:
        """Plays late runs that support a claim at the pace of `step_seconds`."""
        supporting = [each for each in played if claim.is_supported_by(each[1])][::-1]
        steps = supporting[0][1].steps if supporting else 0
        if not (pace := self.pace_for(steps)):
            return True
        self._note_a_short_pace(pace, steps)
        count = min(SETTINGS.first_paced_seconds // (pace * steps), SETTINGS.most_first_paced_runs)
        first = supporting[: max(int(count), 1)]
        outcomes = yield [self.replay(run, pace=pace) for run, _ in first]
        differing = [
            run
            for (run, then), now in zip(first, outcomes, strict=True)
            if not _is_alike(then, now)
        ]
        if not differing:
            return True
        most = int(
            min(max(SETTINGS.most_paced_seconds / (pace * steps), 3), 4 * claim.runs_to_doubt)
        )
        holds = yield from _scores_as_high(
            played, claim, outcomes, len(outcomes), most, pace=pace, new_process=self.leaks
        )
        if self.is_repeatable or not holds:
            yield from self.note_the_wall_clock(differing[0], pace, is_refuted=not holds)
        return holds

    def note_the_wall_clock(self, run: Run, pace: float, *, is_refuted: bool) -> Task[None]:
        """Finds out which field a run's speed changes, to tell the user."""
        self.follows_wall_clock = True
        if is_refuted:
            self._notes["refuted"] = (
                "Some results held only because the game ran faster than real time. "
                "They do not count, since no player would get them."
            )
        if "field" not in self._notes:
            both = [replace(self.replay(run, pace=each), record=True) for each in (0, pace)]
            fast, slow = yield both
            if where := first_difference([fast], [slow]):
                self._notes["field"] = (
                    f"The game follows the wall clock. Sped up and then at real speed, the same "
                    f"seed and inputs differ {where}. Count that in steps, or in the game's time."
                )

    def count_too_fast(self, trick: Trick) -> None:
        self._too_fast[trick] = self._too_fast[trick] or 1

    def is_like_a_too_fast(self, trick: Trick) -> bool:
        """Whether it uses all the actions of a trick that failed at real speed."""
        return any(oracle == trick[0] and used <= trick[1] for oracle, used in self._too_fast)

    def passes_over(self, trick: Trick) -> bool:
        """Whether to skip a trick that failed at real speed. It is tried ever more rarely."""
        if trick in self._too_fast:
            self._too_fast[trick] += 1
        return self._too_fast[trick] not in (0, *SETTINGS.too_fast_retries)

    def replay(self, run: Run, *, pace: float | None = None, new_process: bool = False) -> Run:
        """Returns a run to play again, at its own pace unless one is given."""
        return _as_replay(run, pace=pace, new_process=new_process or self.leaks)

    def _compare(self, played: Played, *, new_process: bool) -> Task[None]:
        if self.leaks or not self.is_repeatable:
            return
        outcomes = yield [self.replay(run, new_process=new_process) for run, _ in played]
        for (run, then), now in zip(played, outcomes, strict=True):
            if not _is_alike(then, now):
                used = then if new_process else now
                fresh = [now] * new_process + [then] * run.new_process
                return (yield from self._explain(run, used, fresh))

    def _explain(self, run: Run, used: Outcome, fresh: list[Outcome]) -> Task[None]:
        """Tells a leak, with which new processes all agree, from chance that has no seed."""
        while len(fresh) <= STEADY_RUNS:
            fresh += yield [self.replay(run, new_process=True)]
            if not _is_alike(fresh[0], fresh[-1]):
                self.is_repeatable = False
                return
        self.leaks = not _is_alike(fresh[0], used)
        self.is_repeatable = self.leaks

    def _note_a_short_pace(self, pace: float, steps: int) -> None:
        if (real := self.info.step_seconds or 0) > pace:
            self._notes["short"] = (
                f"A run takes {real * steps:.3g} s at real speed, and was slowed only to "
                f"{pace * steps:.3g} s to see whether it depends on the wall clock."
            )


def _scores_as_high(
    played: Played,
    claim: Claim,
    so_far: list[Outcome],
    least: int,
    most: int,
    *,
    pace: float | None = None,
    new_process: bool = False,
) -> Task[bool]:
    """Plays the latest runs again in another way, and compares scores in place of states."""
    # Runs that were already played in that way would hide a difference.
    others = [each for each in played if not (new_process and each[0].new_process)]
    usual, scores = _scores(others, claim), Scores()
    scores.add(map(claim.score, so_far))
    if not usual:
        return True
    mean = fmean(usual[len(usual) // 2 :] if _rises(usual) else usual)
    runs = cycle([run for run, _ in reversed(played)])
    gap = abs(mean - claim.threshold)
    spread = max(pstdev(usual), min(1.5 * gap, 0.5) if claim.is_rate else gap / 2)

    def play(count: int) -> Task[None]:
        again = [_as_replay(next(runs), pace=pace, new_process=new_process) for _ in range(count)]
        scores.add(map(claim.score, (yield again)))

    return (yield from AsHighAsUsual(mean, claim.threshold, spread, least, most).run(scores, play))


def _scores(played: Played, claim: Claim) -> list[float]:
    scores = (claim.score(outcome) for _, outcome in played)
    return [score for score in scores if not math.isnan(score)]


def _rises(scores: list[float]) -> bool:
    """Whether later runs score clearly higher than the first half, or than the first quarter."""
    for split in filter(None, (len(scores) // 2, len(scores) // 4)):
        early, late = scores[:split], scores[split:]
        error = pstdev(scores) * math.sqrt(1 / len(early) + 1 / len(late))
        if fmean(late) - fmean(early) > SETTINGS.clear_rise * error:
            return True
    return False


def _early_replays(runs: float) -> int:
    return min(1 + int(SETTINGS.early_share * runs), SETTINGS.most_early_replays)


def _as_replay(run: Run, *, pace: float | None, new_process: bool) -> Run:
    pace = run.pace if pace is None else pace
    replay = Run(run.inputs, run.seed, Purpose.AUDIT, new_process=new_process, pace=pace)
    return replace(replay, step_limit=run.step_limit)


def _is_alike(one: Outcome, other: Outcome) -> bool:
    return all(
        getattr(one, name) == getattr(other, name)
        for name in ("ending", "steps", "digest", "metric")
    ) and _oracles_in(one) == _oracles_in(other)


def _oracles_in(outcome: Outcome) -> set[str]:
    """Leaves out logged errors, since a process may log one only the first time."""
    return {hit.oracle for hit in outcome.hits} - {ERROR}
