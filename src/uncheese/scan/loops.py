"""Finds the loops that give wealth for nothing, and confirms each by repeating it."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import Explorer
from uncheese.explore.legs import Leg
from uncheese.explore.variation import few, rollout
from uncheese.hunt.leads import MOST_LEADS
from uncheese.hunt.loops.arbitrage import Arbitrage
from uncheese.hunt.loops.loop import FEW_ROUNDS, Loop, one_round
from uncheese.hunt.loops.stretches import SHORT_ROUND, Stretches
from uncheese.results import SHOWN_ROUNDS, Finding
from uncheese.runs import Move
from uncheese.scan.findings import LOOP, recorded_finding
from uncheese.scan.wealth import (
    LEAST_ROUNDS,
    MOST_ROUNDS,
    ROUNDS_TO_THE_END,
    Rounds,
    aim_in,
    lowers_wealth,
    rounds_in,
    stocks,
)
from uncheese.search.plans import Plan
from uncheese.search.task import Task, together
from uncheese.signatures import Signature
from uncheese.stats.rates import interval
from uncheese.triage.settings import SETTINGS
from uncheese.triage.shrink import cuts_for, shrink

SHARE, MOST_SHARE = 0.22, 0.6  # of the steps so far to begin a try, and of all for its proof
LONGEST_ROUND = 96  # moves, as for a walk between two shops
PROOF_STEPS, LONGEST_PROOF = 1500, 8000  # that a proof has, and that it may take on any budget
MOST_PARTS = 30  # of a long round, that are tried alone; most fail within two rounds
OTHER_SEEDS, OTHER_ROUNDS = 6, 12  # half of which must bear it out, each for these rounds


class _Postponed(NamedTuple):
    """A loop whose test would have outlasted the budget."""

    steps: float
    loop: Loop
    seed: int
    traded: frozenset[str]


class WealthLoops:
    """Takes loops from stretches of runs that gained, and from trades that add up."""

    def __init__(self, context: HuntContext, explorer: Explorer) -> None:
        self._context, self._explorer = context.unlimited(), explorer
        self._scan, self._account = context.scenario.scan, context.ledger["loops"]
        self._stretches, self._arbitrage = Stretches(context.rng), Arbitrage(context, explorer)
        self._trades = context.ledger.has("arbitrage")
        self.leads: list[Finding] = []
        self.tried: set[tuple[Move, ...]] = set()
        self._finite: list[frozenset[str]] = []  # the actions of loops whose gain ran out
        self._postponed: list[_Postponed] = []

    def see(self, leg: Leg) -> None:
        if leg.trace.table.size and (leg.is_given or self._stretches.wants_more()):
            aim, roles = aim_in(self._context, leg.trace.table), self._explorer.archive.roles
            longest = LONGEST_ROUND if leg.is_given else SHORT_ROUND
            self._stretches.see(leg, aim, roles.steered, longest)

    def next_task(self) -> Task[None] | None:
        is_due = len(self._explorer.archive) and self._account.is_under(SHARE)
        return self._account.charged(self._next_try()) if is_due else None

    def _next_try(self) -> Task[None]:
        context, found = self._context, None
        if due := next((e for e in self._postponed if 2 * e.steps < self._longest_proof), None):
            self._postponed.remove(due)
            self._finite = [each for each in self._finite if each != due.traded]
            return self.examine(due.loop, due.seed)
        if self._trades and self._arbitrage.is_due:
            banned = [context.rng.choice(actions) for actions in self._known()]
            found = self._arbitrage.propose(partial(aim_in, context), banned)
        found = found or (self._stretches.pop() if context.rng.randrange(FEW_ROUNDS) else None)
        return self.examine(*found) if found else self._play_a_rich_route()

    @property
    def _longest_proof(self) -> float:
        """The most steps for one run that outlasts a stock."""
        left = self._account.steps_left_of(MOST_SHARE)
        return left if LONGEST_PROOF < left < math.inf else LONGEST_PROOF

    def is_still_there(self, loop: Loop, seed: int) -> Task[bool]:
        """Whether a finding's loop still gains, on its own seed or on any of a few others."""
        for each in (seed, *(self._context.evaluator.seeds.draw() for _ in range(OTHER_SEEDS))):
            is_worth_it = (yield from self._repeat(loop, each, 1 + FEW_ROUNDS))[1].is_endless
            # A stock that would outlast the test was there when it was found, too.
            if is_worth_it and (
                (rounds := (yield from self._prove(loop, each))).is_endless or rounds.to_go
            ):
                return True
        return False

    def _play_a_rich_route(self) -> Task[None]:
        """Plays the way to a wealthy state and on, since a run from a snapshot is short."""
        context, archive = self._context, self._explorer.archive
        count = ROUNDS_TO_THE_END ** min(few(context) - 1, 2)  # of which it takes the richest
        elites = context.rng.choices(list(archive.cells.elites.values()), k=count)
        wealth = stocks(context, archive.rows_of(elites))
        elite = elites[(wealth / (np.abs(wealth).max(axis=0) + 1e-9)).sum(axis=1).argmax()]
        plan = elite.plan.with_moves(elite.route.moves(), rollout(context, LONGEST_ROUND // 2))
        (trace,) = yield from context.play([plan], [elite.origin.seed])
        self._explorer.learn_from_reset(trace, is_aside=False)

    def examine(self, loop: Loop, seed: int) -> Task[None]:
        """Repeats a loop, and makes a finding or a lead of it if its gain lasts."""
        self.tried.add(loop.body)
        trace, rounds = yield from self._repeat(loop, seed, 1 + FEW_ROUNDS)
        if not rounds.is_endless:  # the first round may only have set the stage
            (start, body), asked = loop, FEW_ROUNDS
            loop = Loop(start.with_moves(start.moves, body), body)
            if not rounds_in(self._scan, trace, len(loop.start.moves), len(body), asked).is_endless:
                return
        traded = self._traded(trace, loop)
        if self._is_a_copy(traded) or self._finite.count(traded) >= FEW_ROUNDS:
            return
        if not (rounds := (yield from self._prove(loop, seed))).is_endless:
            self._finite.append(traded)
            is_first = self._finite.count(traded) == 1
            if rounds.to_go and is_first:
                steps = (rounds.gainful + rounds.to_go) * _steps_in(loop.body)
                self._postponed.append(_Postponed(steps, loop, seed, traded))
            if rounds.gainful >= LEAST_ROUNDS and is_first:
                self._keep_lead((yield from self._finding(loop, seed, rounds)))
            return
        loop, rounds = yield from self._shrunk(loop, seed, rounds)
        finding = yield from self._finding(loop, seed, rounds)
        seeds = [self._context.evaluator.seeds.draw() for _ in range(OTHER_SEEDS)]
        asked = min(OTHER_ROUNDS, finding.rounds)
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
        most = self._account.steps + min(LONGEST_PROOF, self._account.steps_left_of(MOST_SHARE) / 2)
        for rounds in (OTHER_ROUNDS, LEAST_ROUNDS):
            shorter = yield from self._cut(loop, seed, rounds, lambda: self._account.steps < most)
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
            return (
                plan
                if (yield from self._gains(loop._replace(start=plan), seed, FEW_ROUNDS))
                else None
            )

        loop = yield from self._without_detours(loop, seed, rounds, may_go_on)
        body = loop.start.with_moves(loop.body)
        body = yield from shrink(body, cuts_for(body), with_body, may_go_on)
        loop = loop._replace(body=one_round(body.moves))
        if (earlier := _begun_earlier(loop)) != loop and (
            yield from self._gains(earlier, seed, FEW_ROUNDS)
        ):
            loop = earlier
        passes = [_without_moves, *cuts_for(loop.start)]
        return loop._replace(start=(yield from shrink(loop.start, passes, with_lead_in, may_go_on)))

    def _without_detours(
        self, loop: Loop, seed: int, rounds: int, may_go_on: Callable[[], bool]
    ) -> Task[Loop]:
        """Splits a long round wherever it passes a state twice, and keeps a part that gains."""
        while len(loop.body) > SETTINGS.pairs_up_to:
            trace, _ = yield from self._repeat(loop, seed, 1)
            rows = self._context.fields.widened(trace.table[len(loop.start.moves) :])
            apart = aim_in(self._context, rows).columns
            columns = [c for c in self._explorer.archive.roles.steered if c not in apart]
            for part in loop.parts(rows[:, columns])[:MOST_PARTS]:
                if may_go_on() and (yield from self._gains(part, seed, rounds)):
                    loop = part
                    break
            else:
                break
        return loop

    def _gains(self, loop: Loop, seed: int, rounds: int) -> Task[bool]:
        for count in (2, rounds):
            if not loop.body or not (yield from self._repeat(loop, seed, count))[1].is_endless:
                return False
        return True

    def _prove(self, loop: Loop, seed: int, outlasted: int = 0) -> Task[Rounds]:
        """Repeats a loop for long enough to outlast a chest, a shop's stock or a daily limit.

        The game's clocks need not be seen through again, if a like loop has `outlasted` them.
        """
        steps = _steps_in(loop.body)
        asked = min(max(PROOF_STEPS // steps, LEAST_ROUNDS), MOST_ROUNDS)
        asked = max(min(asked, LONGEST_PROOF // steps), ROUNDS_TO_THE_END)
        for count in (min(asked, OTHER_ROUNDS), asked):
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
        clocks = context.coverage.clocks() if count >= ROUNDS_TO_THE_END else ()
        return trace, rounds_in(self._scan, trace, len(start.moves), len(body), count, clocks)

    def _holds_for_a_player(self, loop: Loop, finding: Finding) -> Task[bool]:
        """Whether it also gains in a new process, and costs nothing that a float would hide."""
        asked = min(finding.rounds, LEAST_ROUNDS)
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
        if is_new and len(self.leads) < MOST_LEADS:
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
