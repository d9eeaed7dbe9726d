"""Finds plans to challenge the leader with: changes to it, and the best of a whole hunt."""

from collections import Counter
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from uncheese.explore.context import HuntContext, Trace
from uncheese.hunt.means.contest import WORTHWHILE, Contest, Entry
from uncheese.hunt.means.proofs import MOST_PAIRS, Proofs
from uncheese.hunt.policies.breeder import Standings
from uncheese.hunt.policies.families import ANY_RULE
from uncheese.hunt.portfolio import Portfolio
from uncheese.hunt.race import FEW, Entrant, draw_by_rank
from uncheese.results import Results
from uncheese.runs import GOAL, Patience
from uncheese.search.ledger import Rota, Turns
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.triage.comparison import mostly_finish

RUNS_TO_MORE_CARE = 1000  # and twice as many each time, since all large gains have had their turn
STARTS_SHARE = 0.1  # of the budget, to measure what the user gave
PLAIN_CHILDREN = 12  # about as many as a game has verbs


class MeanHunt:
    """Changes normal play one rule at a time, while scripts and loops climb the same number."""

    def __init__(self, context: HuntContext) -> None:
        self._context, self._portfolio = context, Portfolio(context)
        self._breeder = self._portfolio.breeder
        self._contest = Contest(context, self._portfolio.explorer)
        self._proofs = Proofs(context, self._contest)
        self._starts: list[Plan] = []
        self._notes: list[str] = []
        self._tried = 0  # plans, before the contest last forgot them
        self._children = Counter[Entry]()
        self._is_alone = self._has_begun = False
        parts = [
            Turns("challenges", partial(float, 1), self._next_challenge),
            Turns("climbing", self._share_of_climbing, self._portfolio.next_task),
        ]
        self._rota = Rota(context.ledger, parts)

    def results(self) -> Results:
        notes = self._notes + self._portfolio.explorer.notes
        update = {
            "leads": self._proofs.leads(),
            "baseline": self._proofs.baseline(),
            "error_spent": {GOAL: self._proofs.error_spent},
            "policies_tried": max(self._tried, len(self._contest.tried)),
            "notes": [*notes, *self._notes_if_flat(), *self._proofs.notes()],
        }
        return self._portfolio.results().model_copy(update=update)

    def start_from(self, traces: list[Trace]) -> None:
        self._portfolio.start_from(traces)
        self._starts.append(traces[0].policy_plan or traces[0].played)

    def next_task(self) -> Task[None] | None:
        if self._is_alone:
            return None
        if task := self._own_task():
            self._is_alone = self._contest.is_paused = True
            return self._alone(task)
        # Each challenge builds on the last, and has several runs in flight itself.
        return self._rota.next_task() if self._rota.tasks < min(self._context.width, FEW) else None

    def _own_task(self) -> Task[None] | None:
        if not self._has_begun:
            return self._begin()
        return self._measure(self._starts.pop()) if self._starts else self._proofs.next_task()

    def _notes_if_flat(self) -> list[str]:
        scale, number = self._contest.scale, self._context.scenario.goal.number
        note = f"`{number}` never changed. If it takes longer to, raise `length` under [hunt]."
        return [note] * (scale.low == scale.high)

    def _alone(self, task: Task[None]) -> Task[None]:
        yield from task
        self._is_alone = self._contest.is_paused = False

    def _begin(self) -> Task[None]:
        """Plays as a normal player does, and learns how expressions read the state."""
        context, normal = self._context, self._contest.normal
        self._has_begun = True
        yield from self._contest.play_both(normal, normal, FEW)
        self._contest.must_finish = mostly_finish(list(normal.outcomes.values()))
        probe = self._breeder.probe(normal.traces)
        if probe and not self._breeder.log.labels:
            run = replace(
                context.evaluator.run(probe, normal.traces[0].seed), patience=Patience(1, ())
            )
            for trace in (yield from context.play_runs([probe], [run])):
                self._portfolio.explorer.learn_from_reset(trace)

    def _measure(self, plan: Plan) -> Task[None]:
        """Gives what the user gave many seeds, and the lead if it is ahead at all."""
        contest, budget = self._contest, self._context.budget
        entry, leader = contest.entry(self._played_to_the_end(plan)), contest.leader
        yield from contest.play_both(entry, leader, FEW)
        fits = budget.runs_left_of(entry.steps_a_run + leader.steps_a_run)
        yield from contest.play_both(entry, leader, int(min(STARTS_SHARE * fits, MOST_PAIRS)))
        if own := contest.scale.measure(list(entry.outcomes.values())):
            runs = f"{own.estimate:.3g} in {own.trials} runs"
            self._notes.append(f"The inputs that it started from had a mean of {runs}.")
        if contest.gap(entry, leader).mean > 0:
            contest.put_first(entry)

    def _played_to_the_end(self, plan: Plan) -> Plan:
        """Lets normal play go on where a plan would stop, in a game that must be finished."""
        is_full = len(plan.moves) >= self._context.action_space.length
        is_whole = is_full or plan.has_bot or plan.policy[-1:] == (ANY_RULE,)
        if is_whole or not self._contest.must_finish or not self._breeder.log.labels:
            return plan
        self._breeder.study_if_due()
        normal = self._normal_policy()
        return (
            replace(plan, policy=plan.policy + normal.policy, has_bot=normal.has_bot)
            if normal
            else plan
        )

    def _share_of_climbing(self) -> float:
        """Gives scripts little where luck calls for rules, and most while nothing else helps."""
        contest, leader = self._contest, self._contest.leader
        is_leading = len(leader.plan.moves) > len(leader.plan.policy)
        if contest.scale.low >= contest.scale.high:  # so every challenge is blind
            return FEW
        if self._portfolio.explorer.returns.has_luck:
            return 1 / 2 if is_leading else 1 / FEW**2
        return FEW if is_leading else 1

    def _next_challenge(self) -> Task[None] | None:
        contest, rng = self._contest, self._context.rng
        if self._context.budget.runs >= RUNS_TO_MORE_CARE * contest.care:
            self._look_again()
        if script := self._best_new_script():
            contest.tried.add(script.digest)
            return self._challenge(contest.entry(self._played_to_the_end(script)))
        if not self._breeder.log.labels:
            return None
        self._breeder.study_if_due()
        ranked = contest.ranked()
        for runner_up in ranked[1:2] if not rng.randrange(FEW) else ():
            if contest.gap(runner_up, contest.leader).may_exceed(share := WORTHWHILE / 2):
                return self._challenge(runner_up, share)
        standings = Standings([each.plan for each in ranked], contest.tried)
        for _ in range(FEW):
            if child := self._bred(ranked, standings):
                return self._challenge(contest.entry(child, self._breeder.patience()))
        return None

    def _look_again(self) -> None:
        """Tries everything once more, with the seeds that a smaller gain takes."""
        self._tried = max(self._tried, len(self._contest.tried))
        self._contest.care *= 2
        self._contest.tried.clear()
        self._children.clear()
        self._breeder.forget()
        self._proofs.try_again()

    def _bred(self, ranked: list[Entry], standings: Standings) -> Plan | None:
        """Changes a good policy, or normal play, that has had few children. It seldom begins anew.

        A parent's first children each have a plain rule more, which is what a player tries first.
        """
        rng, normal, breeder = self._context.rng, self._contest.normal, self._breeder
        parents = [each for each in ranked if each.plan.plays_on][: 2 * FEW]
        parents.insert(self._contest.leader is not normal, normal)
        parent = draw_by_rank(rng, {each: self._children[each] for each in parents})
        parent = normal if self._children[normal] < PLAIN_CHILDREN else parent
        plan = self._normal_policy() if parent.is_normal else parent.plan
        self._children[parent] += 1
        if plan and rng.random() * self._children[parent] < PLAIN_CHILDREN:
            child = breeder.with_next_family(plan, parent.traces, standings)
            if child:
                return child
        if not plan or rng.random() < (1 / 2 if parents[0] is normal else 1 / FEW):
            return self._new_policy(standings)
        bred = breeder.child_of(plan, parent.traces, standings)
        return bred[0] if bred else None

    def _new_policy(self, standings: Standings) -> Plan | None:
        """Returns a policy of no parent, with normal play for where its actions are not legal."""
        new, normal = self._breeder.new(standings), self._normal_policy()
        if not new or not normal or self._breeder.lessons.turns.allows(new.policy[-1].name).all():
            return new
        new = replace(new, policy=new.policy + normal.policy, has_bot=normal.has_bot)
        return new if self._breeder.may_enter(new, standings) else None

    def _normal_policy(self) -> Plan | None:
        context = self._context
        values = context.action_space.random_values(context.rng)
        if context.scenario.bot:
            return Plan(values, (), has_bot=True)
        fallback = self._breeder.lessons.families.fallback
        return Plan(values, (), (fallback,)) if fallback else None

    def _challenge(self, entry: Entry, worthwhile: float = WORTHWHILE) -> Task[None]:
        steps = entry.steps
        yield from self._contest.challenge(entry, worthwhile)
        self._breeder.steps += entry.steps - steps

    def _best_new_script(self) -> Plan | None:
        """Returns what climbing has found, if that seems to beat the leader."""
        context, contest = self._context, self._contest
        bar = fmean(contest.scores(contest.leader) or [-np.inf])
        has_luck = self._portfolio.explorer.returns.has_luck
        raced = (each for each in self._portfolio.leaders if each.told > 1)
        news = [_scored(each, may_stop=not has_luck) for each in raced]
        if context.nearest and context.nearest_run and not has_luck:
            plan = context.action_space.plan_of(context.nearest_run.inputs, context.rng)
            news.append((-context.nearest.hint, plan))
        news = [each for each in news if each[0] > bar and each[1].digest not in contest.tried]
        return max(news, key=lambda each: each[0])[1] if news else None


def _scored(entrant: Entrant[Any], *, may_stop: bool) -> tuple[float, Plan]:
    """Returns a raced script's score: at its end, or with the script cut where that is highest."""
    plan, runs = entrant.plan, [each for each in entrant.traces if each.hints]
    if not runs or not may_stop:
        return -fmean([each.hints[-1] for each in runs] or [np.inf]), plan
    run = runs[-1]
    best = int(np.nan_to_num(run.hints, nan=np.inf).argmin())
    return -run.hints[best], run.played.with_moves(run.played.moves[:best])
