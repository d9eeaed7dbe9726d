"""Finds the loops that give wealth for nothing, and confirms each by repeating it."""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.loops.loop import Loop, one_round
from uncheese.hunt.model import GameModel
from uncheese.hunt.mutators import rollout
from uncheese.hunt.routes import HoldsRoutes, Route
from uncheese.hunt.walk import Leg
from uncheese.results import SHOWN_ROUNDS, Finding
from uncheese.runs import Move
from uncheese.scan.findings import LOOP, recorded_finding
from uncheese.scan.graph import MoveLog
from uncheese.scan.settings import SETTINGS
from uncheese.scan.share import Share
from uncheese.scan.trades import Arbitrage
from uncheese.scan.wealth import Rounds, lowers_wealth, rounds_in, stocks, time_in, wealth_in
from uncheese.search.plans import Plan
from uncheese.search.task import Task, together
from uncheese.signatures import Signature
from uncheese.stats.rates import interval
from uncheese.triage.shrink import cuts_for, shrink


class _Stretch(NamedTuple):
    """Moves of a run that gained for nothing, at least that once."""

    promise: float
    base: Route
    loop: Loop  # on from there
    seed: int
    trades: tuple[str | None, ...]  # its actions that changed the wealth, each once


class _Postponed(NamedTuple):
    """A loop whose test would have outlasted the budget."""

    steps: float
    loop: Loop
    seed: int
    traded: frozenset[str]


class WealthLoops(HoldsRoutes):
    """Takes loops from stretches of runs that gained, and from trades that add up."""

    def __init__(self, context: HuntContext, model: GameModel, log: MoveLog) -> None:
        self._context, self._model, self._log = context.unlimited(), model, log
        self._scan, self._arbitrage = context.scenario.scan, Arbitrage(context)
        self.share = Share(context.budget)
        self.leads: list[Finding] = []
        self.tried: set[tuple[Move, ...]] = set()
        self._waiting: dict[tuple[Move, ...], _Stretch] = {}
        self._finite: list[frozenset[str]] = []  # the actions of loops whose gain ran out
        self._tries: Counter[tuple[str | None, ...]] = Counter()  # by a stretch's trades
        self._postponed: list[_Postponed] = []
        self._traded_at = 0

    def held_routes(self) -> list[Route]:
        return [stretch.base for stretch in self._waiting.values()]

    def see(self, leg: Leg) -> None:
        if self._context.rng.random() < 0.2 or len(self._waiting) < SETTINGS.most_waiting / 2:
            self._note_stretches(leg.trace, leg.base, SETTINGS.longest_short_round)

    def next_task(self) -> Task[None] | None:
        context, archive = self._context, self._model.archive
        if not archive or not archive.cells or not self.share.is_under(SETTINGS.loop_share):
            return None
        if due := next((e for e in self._postponed if 2 * e.steps < self._longest_proof), None):
            self._postponed.remove(due)
            self._finite = [each for each in self._finite if each != due.traded]
            return self.share.counted(self.examine(due.loop, due.seed))
        steps = context.budget.steps
        if steps >= SETTINGS.trade_growth * self._traded_at + SETTINGS.graph_rest:
            self._traded_at, seen = steps, self._log.seen()
            banned = [context.rng.choice(actions) for actions in self._known()]
            if seen and (found := self._arbitrage.propose(archive, seen, banned)):
                elite, body = found
                lead_in = Plan(elite.origin.values, (elite.as_seen or elite.route).moves())
                return self.share.counted(self.examine(Loop(lead_in, body), elite.origin.seed))
        if self._waiting and context.rng.random() < 0.7:
            _, base, (start, body), seed, trades = max(self._waiting.values(), key=self._rank)
            del self._waiting[body]
            self._tries[trades] += 1
            loop = Loop(start.with_moves(base.moves(), start.moves), body)
            return self.share.counted(self.examine(loop, seed))
        return self.share.counted(self._play_a_rich_route())

    @property
    def _longest_proof(self) -> float:
        """The most steps for one run that outlasts a stock."""
        left = self.share.steps_left_of(SETTINGS.most_loop_share)
        return left if SETTINGS.longest_proof < left < math.inf else SETTINGS.longest_proof

    def is_still_there(self, loop: Loop, seed: int) -> Task[bool]:
        """Whether a finding's loop still gains, on its own seed or on any of a few others."""
        for each in (
            seed,
            *(self._context.evaluator.seeds.draw() for _ in range(SETTINGS.other_seeds)),
        ):
            is_worth_it = (yield from self._repeat(loop, each, SETTINGS.screening_rounds))[
                1
            ].is_endless
            # A stock that would outlast the test was there when it was found, too.
            if is_worth_it and (
                (rounds := (yield from self._prove(loop, each))).is_endless or rounds.to_go
            ):
                return True
        return False

    def _play_a_rich_route(self) -> Task[None]:
        """Plays the way to a wealthy state and on, since a run from a snapshot is short."""
        context, archive = self._context, self._model.archive
        assert archive
        cells = list(archive.cells.values())
        elites = [
            cell.elite for cell in context.rng.choices(cells, k=context.rng.choice((1, 8, 64)))
        ]
        wealth = stocks(context, np.array([context.fields.widened(each.row) for each in elites]))
        elite = elites[(wealth / (np.abs(wealth).max(axis=0) + 1e-9)).sum(axis=1).argmax()]
        moves = (elite.as_seen or elite.route).moves() + rollout(context, SETTINGS.rollout_moves)
        (trace,) = yield from context.play([Plan(elite.origin.values, moves)], [elite.origin.seed])
        self._log.add(trace)
        self._note_stretches(trace, self._model.root, SETTINGS.longest_round)

    def _note_stretches(self, trace: Trace, base: Route, longest: int) -> None:
        """Keeps the few that changed the least else."""
        context, archive, names = self._context, self._model.archive, self._context.fields.names
        table = context.fields.widened(trace.table)
        wealth = stocks(context, table)
        if not archive or not (wealth[1:] > wealth[:-1]).any():
            return
        apart = wealth_in(self._scan, names)
        others = table[:, [column for column in archive.fitted.columns if column not in apart]]
        time, found = table[:, time_in(self._scan, names)], list[tuple[float, int, int]]()
        for size in range(1, min(longest, trace.reached) + 1):
            changes = wealth[size:] - wealth[:-size]
            is_gain = (changes >= 0).all(axis=1) & changes.any(axis=1)
            starts = np.flatnonzero(is_gain & (time[size:] == time[:-size]).all(axis=1))
            changed = (others[starts + size] != others[starts]).sum(axis=1).tolist()
            promises = (context.rng.random() / (1 + count) ** 3 / size**0.5 for count in changed)
            found += zip(promises, starts.tolist(), (starts + size).tolist(), strict=True)
        moves, is_trade = trace.played.moves, np.count_nonzero(np.diff(wealth, axis=0), axis=1)
        for promise, start, end in sorted(found)[-SETTINGS.stretches_a_run :]:
            if (body := one_round(moves[start:end])) not in self.tried:
                traded = (
                    moves[place].action for place in np.flatnonzero(is_trade[start:end]) + start
                )
                loop = Loop(trace.plan.with_moves(moves[:start]), body)
                stretch = _Stretch(promise, base, loop, trace.seed, tuple(dict.fromkeys(traded)))
                self._waiting.setdefault(body, stretch)
        best = sorted(self._waiting.values(), key=self._rank)[-SETTINGS.most_waiting :]
        self._waiting = {each.loop.body: each for each in best}

    def _rank(self, stretch: _Stretch) -> float:
        """Most stretches only take back what was paid before them, and those have few trades."""
        return stretch.promise / (1 + self._tries[stretch.trades]) ** 2

    def examine(self, loop: Loop, seed: int) -> Task[None]:
        """Repeats a loop, and makes a finding or a lead of it if its gain lasts."""
        self.tried.add(loop.body)
        trace, rounds = yield from self._repeat(loop, seed, SETTINGS.screening_rounds)
        if not rounds.is_endless:  # the first round may only have set the stage
            (start, body), asked = loop, SETTINGS.screening_rounds - 1
            loop = Loop(start.with_moves(start.moves, body), body)
            if not rounds_in(self._scan, trace, len(loop.start.moves), len(body), asked).is_endless:
                return
        traded = self._traded(trace, loop)
        if self._is_a_copy(traded) or self._finite.count(traded) >= SETTINGS.finite_tries:
            return
        if not (rounds := (yield from self._prove(loop, seed))).is_endless:
            self._finite.append(traded)
            is_first = self._finite.count(traded) == 1
            if rounds.to_go and is_first:
                steps = (rounds.gainful + rounds.to_go) * _steps_in(loop.body)
                self._postponed.append(_Postponed(steps, loop, seed, traded))
            if rounds.gainful >= SETTINGS.proof_rounds[0] and is_first:
                self._keep_lead((yield from self._finding(loop, seed, rounds)))
            return
        loop, rounds = yield from self._shrunk(loop, seed, rounds)
        finding = yield from self._finding(loop, seed, rounds)
        seeds = [self._context.evaluator.seeds.draw() for _ in range(SETTINGS.other_seeds)]
        asked = min(SETTINGS.other_rounds, finding.rounds)
        repeats = yield from together([self._repeat(loop, each, asked) for each in seeds])
        finding.successes, finding.trials = sum(r.is_endless for _, r in repeats), len(seeds)
        finding.interval = interval(finding.successes, finding.trials)
        if 2 * finding.successes < finding.trials:
            self._finite.append(traded)
            self._keep_lead(finding)
        elif not self._is_a_copy(frozenset(finding.signature.actions)):
            if not (yield from self._holds_for_a_player(loop, finding)):
                self._finite.append(traded)
                return
            self._context.triage.buckets.add(finding)
            self.leads = [
                lead
                for lead in self.leads
                if not self._is_a_copy(frozenset(lead.signature.actions))
            ]

    def _shrunk(self, loop: Loop, seed: int, proof: Rounds) -> Task[tuple[Loop, Rounds]]:
        """Returns a shorter loop whose gain is still endless, with its proof.

        A shorter round may only be selling off a stock, which a few rounds do not show.
        """
        outlasted = proof.gainful * _steps_in(loop.body)
        most = self.share.steps + min(
            SETTINGS.longest_proof, self.share.steps_left_of(SETTINGS.most_loop_share) / 2
        )
        for rounds in (SETTINGS.other_rounds, SETTINGS.proof_rounds[0]):
            shorter = yield from self._cut(loop, seed, rounds, lambda: self.share.steps < most)
            if shorter == loop:
                break
            if (its_proof := (yield from self._prove(shorter, seed, outlasted))).is_endless:
                return shorter, its_proof
        return loop, proof

    def _cut(self, loop: Loop, seed: int, rounds: int, may_go_on: Callable[[], bool]) -> Task[Loop]:
        """Cuts the round while it gains for these rounds, and then the lead-in."""

        def with_body(plan: Plan) -> Task[Plan | None]:
            return (
                plan
                if (yield from self._gains(loop._replace(body=plan.moves), seed, rounds))
                else None
            )

        def with_lead_in(plan: Plan) -> Task[Plan | None]:
            return plan if (yield from self._gains(loop._replace(start=plan), seed, 3)) else None

        body = loop.start.with_moves(loop.body)
        body = yield from shrink(body, cuts_for(body), with_body, may_go_on)
        loop = loop._replace(body=one_round(body.moves))
        if (earlier := _begun_earlier(loop)) != loop and (yield from self._gains(earlier, seed, 3)):
            loop = earlier
        passes = [_without_moves, *cuts_for(loop.start)]
        return loop._replace(start=(yield from shrink(loop.start, passes, with_lead_in, may_go_on)))

    def _gains(self, loop: Loop, seed: int, rounds: int) -> Task[bool]:
        for count in (2, rounds):
            if not loop.body or not (yield from self._repeat(loop, seed, count))[1].is_endless:
                return False
        return True

    def _prove(self, loop: Loop, seed: int, outlasted: int = 0) -> Task[Rounds]:
        """Repeats a loop for long enough to outlast a chest, a shop's stock or a daily limit.

        The game's clocks need not be seen through again, if a like loop has `outlasted` them.
        """
        (least, most), steps = SETTINGS.proof_rounds, _steps_in(loop.body)
        asked = min(max(SETTINGS.proof_steps // steps, least), most)
        asked = max(min(asked, SETTINGS.longest_proof // steps), SETTINGS.rounds_to_the_end)
        for count in (min(asked, SETTINGS.other_rounds), asked):
            if not (rounds := (yield from self._repeat(loop, seed, count))[1]).is_endless:
                return rounds._replace(to_go=0)
        while (
            to_go := rounds.stock_to_go
            if (asked + rounds.to_go) * steps <= outlasted
            else rounds.to_go
        ):
            asked += math.ceil(max(to_go + 2, asked / 2))
            if asked * steps > self._longest_proof:
                return rounds._replace(is_endless=False)
            if not (rounds := (yield from self._repeat(loop, seed, asked))[1]).is_endless:
                return rounds._replace(to_go=0)
        return rounds

    def _repeat(
        self, loop: Loop, seed: int, count: int, *, new_process: bool = False
    ) -> Task[tuple[Trace, Rounds]]:
        (start, body), context = loop, self._context
        plan = start.with_moves(start.moves, body * count)
        run = context.evaluator.run(plan, seed, new_process=new_process)
        (trace,) = yield from context.play_runs([plan], [run])
        clocks = context.coverage.clocks() if count >= SETTINGS.rounds_to_the_end else ()
        return trace, rounds_in(self._scan, trace, len(start.moves), len(body), count, clocks)

    def _holds_for_a_player(self, loop: Loop, finding: Finding) -> Task[bool]:
        """Whether it also gains in a new process, and costs nothing that a float would hide."""
        asked = min(finding.rounds, SETTINGS.proof_rounds[0])
        _, rounds = yield from self._repeat(loop, finding.seed, asked, new_process=True)
        lead_in = yield from self._context.evaluator.play_once(
            loop.start, finding.seed, record=True
        )
        recordings = [*filter(None, [lead_in.outcome.recording]), *finding.recordings]
        states = [each.moments[-1].state for each in recordings]
        return rounds.is_endless and not lowers_wealth(self._scan, states[0], states[-1])

    def _finding(self, loop: Loop, seed: int, rounds: Rounds) -> Task[Finding]:
        trace, _ = yield from self._repeat(loop, seed, 1)
        signature = Signature(
            actions=tuple(sorted(self._traded(trace, loop))), length=len(loop.body)
        )
        shown = loop.body * min(rounds.gainful, SHOWN_ROUNDS)
        finding = yield from recorded_finding(
            self._context, LOOP, loop.start, seed, signature, shown
        )
        finding.loop, finding.gain, finding.rounds = list(loop.body), rounds.gain, rounds.gainful
        return finding

    def _traded(self, trace: Trace, loop: Loop) -> frozenset[str]:
        """Returns the actions of a loop that change the wealth."""
        first = len(loop.start.moves)
        changes = np.diff(stocks(self._context, trace.table[first:]), axis=0)
        pairs = zip(trace.played.moves[first:], map(np.any, changes), strict=False)
        return frozenset(move.action or "" for move, has_changed in pairs if has_changed)

    def _known(self) -> list[tuple[str, ...]]:
        settled = self._context.triage.buckets.settled
        return [
            each.signature.actions
            for each in settled
            if each.oracle == LOOP and each.signature.actions
        ]

    def _is_a_copy(self, traded: frozenset[str]) -> bool:
        """Whether it has most of a known loop's trades, among which the wrong price is."""
        return any(
            2 * len(traded.intersection(known)) > min(len(known), len(traded))
            for known in self._known()
        )

    def _keep_lead(self, lead: Finding) -> None:
        is_new = not any(lead.signature.matches(each.signature) for each in self.leads)
        if is_new and len(self.leads) < SETTINGS.most_leads:
            self.leads.append(lead)


def _steps_in(moves: tuple[Move, ...]) -> int:
    return sum(move.hold for move in moves)


def _without_moves(plan: Plan) -> list[Plan]:
    return [plan.with_moves()] if plan.moves else []


def _begun_earlier(loop: Loop) -> Loop:
    """Returns the loop turned so that it begins where its lead-in has already joined it."""
    moves, body = loop.start.moves, loop.body
    while moves and moves[-1] == body[-1]:
        moves, body = moves[:-1], body[-1:] + body[:-1]
    return Loop(loop.start.with_moves(moves), body)
