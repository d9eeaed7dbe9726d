"""Searches near a finding whose own inputs no longer work, and sorts all that it meets."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from uncheese.check.build import Build
from uncheese.check.effort import Effort
from uncheese.check.neighbours import choices_along, neighbours
from uncheese.check.presence import Presence
from uncheese.check.retest import Retest
from uncheese.check.way_back import SiteEmitter, show
from uncheese.explore.context import HuntConfig, HuntContext
from uncheese.explore.offers import OfferCounts
from uncheese.hunt.portfolio import Portfolio
from uncheese.hunt.search import new_search
from uncheese.map import map_triage
from uncheese.results import Coverage, Finding, Results
from uncheese.runs import Ending, Inputs, Outcome, Run
from uncheese.scenario import Scenario
from uncheese.scenario.model import Verb
from uncheese.search.audit import Played
from uncheese.search.budget import Budget
from uncheese.search.plans import ScriptSpace
from uncheese.search.seeds import Seeds
from uncheese.search.task import Search, Task
from uncheese.signatures import is_same
from uncheese.stats.alpha import STUDY_ERROR, ErrorBudget
from uncheese.stats.rates import INTERVAL_TAIL
from uncheese.stats.sequential import RateAbove, Scores, Screening
from uncheese.triage.measurement import claim_of, new_finding
from uncheese.triage.pipeline import TriageConfig
from uncheese.triage.watch import TriagedSearch

MOST_HITS = 40  # that are tried again
FEWEST_HITS = 8  # where each run needs a new process or real time
MOST_PROOFS = 4  # of the hits that did best in their screening
SCREENING_RUNS, PROOF_RUNS = 12, 300
LEAD_RUNS = 20  # for a lead's rate to count
BATCH = 32  # neighbours, after which it looks at their hits
# `moved` is a claim, so the search's proofs and those of other hits each get half of its error.
HALF_ERROR = STUDY_ERROR / 2


@dataclass
class Nearby:
    """What a search near a finding met."""

    moved: list[Finding] = field(default_factory=list)  # confirmed, and it could be the finding
    leads: list[Finding] = field(default_factory=list)  # the same, but not confirmed
    other_ways: list[Finding] = field(default_factory=list)  # that none of the given files has
    variations: int = 0  # of its inputs, that were tried
    coverage: Coverage | None = None


class NearbySearch:
    """The search near one finding: its plain neighbours, the way back to it, and around there.

    The `others` have checks of their own, so none of them is taken for this one, moved. With
    `anywhere`, any way to a hit counts, however unlike the finding's it is.
    """

    def __init__(
        self,
        build: Build,
        finding: Finding,
        inputs: Inputs,
        verb: Verb,
        others: Sequence[Finding],
        *,
        anywhere: bool = False,
    ) -> None:
        self._build, self._finding, self._inputs, self._verb = build, finding, inputs, verb
        # A copy of the finding must not excuse what it has moved to.
        self._others = [] if anywhere else [each for each in others if not is_same(each, finding)]
        self._anywhere, self._oracle = anywhere, build.oracle_of(finding)
        self._errors, self._nearby = ErrorBudget(HALF_ERROR), Nearby()
        # A map's script is all that its search plays, so there is no other way back.
        has_site = verb != "map" and not anywhere
        followed = finding if has_site else finding.model_copy(update={"site": None})
        self.presence = Presence(build, followed, inputs)

    def run(self, effort: Effort) -> Task[Nearby]:
        nearby = self._nearby
        yield from self.presence.follow_own_inputs()
        if self._verb != "map":
            yield from self._try_neighbours(effort.neighbour_steps)
        if not nearby.moved:
            yield from self._search(effort)
        if not nearby.moved and not self.presence.is_on_track:
            yield from self.presence.do_the_thing()
            yield from self._try_hits(self.presence.proofs)
        nearby.leads.sort(key=lambda lead: -lead.successes / max(lead.trials, 1))
        return nearby

    def _try_neighbours(self, most_steps: int) -> Task[None]:
        threshold, auditor = self._oracle.threshold, self._build.auditor
        played = yield from self._play_neighbours(most_steps)
        if threshold is None:
            return
        # Earlier runs may have used up what they would win in a new process.
        claim = claim_of(self._oracle, threshold).negated()
        if not (yield from auditor.is_free_of_leaks(played, claim)):
            played = yield from self._play_neighbours(most_steps)
        yield from self._try_hits(played)

    def _play_neighbours(self, most_steps: int) -> Task[Played]:
        """Plays them on the finding's seed. A hit that needs no rate is tried at once."""
        build, seed, played = self._build, self._finding.seed, list[tuple[Run, Outcome]]()
        choices = yield from choices_along(build, self._inputs, seed)
        waiting = neighbours(self._inputs, choices, len(build.scenario.opening_lines))
        restarts = build.auditor.leaks and self._oracle.threshold is not None
        counts = OfferCounts()  # so that no button that closes the game costs a start at each place
        own = set(self._inputs.action_names)
        waiting = (e for e in waiting if counts.closers.isdisjoint(set(e.action_names) - own))
        while most_steps > 0 and not self._nearby.moved:
            batch = islice(waiting, min(1 + most_steps // (self._inputs.steps + 1), BATCH))
            if not (runs := [Run(each, seed, new_process=restarts) for each in batch]):
                break
            outcomes = yield from build.play(runs)
            for outcome in outcomes:
                counts.learn(outcome)
            most_steps -= sum(max(each.steps, 1) for each in outcomes)
            played += zip(runs, outcomes, strict=True)
            if self._oracle.threshold is None:
                yield from self._try_hits(played[-len(runs) :])
            if any(each.ending is Ending.HANG for each in outcomes):  # the search avoids those
                break
        self._nearby.variations = len(played)
        return played

    def _search(self, effort: Effort) -> Task[None]:
        build, nearby = self._build, self._nearby
        runs, steps = (
            (None, effort.search_steps(build.steps))
            if self._verb == "scan" or build.info.has_offers  # whose runs have no usual length
            else (effort.runs, None)
        )

        def more_steps(results: Results, searched: int) -> int:
            return effort.more_steps(searched) * self.presence.wants_more(results.coverage)

        results, played = yield from build.search(self._new_search, runs, steps, more_steps)
        nearby.coverage = results.coverage
        for found in results.findings:
            self._sort(found)
        for lead in filter(self._counts, results.leads):
            is_measured = lead.trials >= LEAD_RUNS and lead.inputs != self._inputs
            nearby.leads += [lead] * (is_measured or not lead.recurs)
        if not nearby.moved and not self._finding.fault:  # other tricks, and those that a leak hid
            if (threshold := self._oracle.threshold) and self._distinct_hits(played):
                claim = claim_of(self._oracle, threshold).negated()
                yield from build.auditor.is_free_of_leaks(_as_scripts(played), claim)
            yield from self._try_hits(played)

    def _counts(self, other: Finding) -> bool:
        is_ours = other.oracle == self._finding.oracle
        conditions = [[rule.condition for rule in each.policy] for each in (self._finding, other)]
        reacts_alike = any(conditions[0]) and conditions[0] == conditions[1]
        return is_ours and (self._anywhere or reacts_alike or self._finding.could_become(other))

    def _sort(self, found: Finding) -> None:
        if self._counts(found):
            self._nearby.moved.append(found)
        elif found.oracle == self._finding.oracle and not found.fault:  # which is a new error
            self._nearby.other_ways.append(found)

    def _try_hits(self, played: Played) -> Task[None]:
        """Holds the hits of these runs to the standard of a hunt's findings."""
        auditor, threshold = self._build.auditor, self._oracle.threshold
        is_dear = threshold is None or auditor.leaks or auditor.follows_wall_clock
        hits = [hit for hit in self._distinct_hits(played) if self._is_open(hit)]
        hits = sorted(hits, key=lambda hit: not self._counts(hit))[
            : FEWEST_HITS if is_dear else None
        ]
        if threshold is not None:
            hits = yield from self._best_screened(hits, threshold)
        for hit in hits:
            if self._nearby.moved or not self._is_open(hit):
                continue
            if self._counts(hit) and not (self._anywhere or hit.signature.causes):
                yield from self._drop_fillers(hit)
            if threshold is not None:
                yield from self._prove(hit, threshold)
            else:
                (again,) = yield from self._build.play(
                    [Run(hit.inputs, hit.seed, new_process=True)]
                )
                if (same := again.hit_by(hit.oracle, hit.signature)) and is_same(same, hit):
                    self._sort(hit)

    def _drop_fillers(self, hit: Finding) -> Task[None]:
        """Frees a hit's signature of the finding's actions that it can do without.

        A hit is not shrunk, so another trick may happen to play all of those on its way.
        """
        shared = [name for name in self._finding.signature.actions if name in hit.signature.actions]
        for name in shared * (not hit.inputs.plays_on):
            rest = hit.inputs.as_script(tuple(move for move in hit.actions if move.action != name))
            (outcome,) = yield from self._build.play([Run(rest, hit.seed)])
            if outcome.hit_by(hit.oracle):
                needed = tuple(each for each in hit.signature.actions if each != name)
                hit.signature = replace(hit.signature, actions=needed)

    def _is_open(self, hit: Finding) -> bool:
        """Whether a hit is worth any runs."""
        is_a_copy = any(_is_copy(hit, each) for each in (*self._others, *self._nearby.other_ways))
        return not is_a_copy and (self._counts(hit) or not self._finding.fault)

    def _distinct_hits(self, played: Played) -> list[Finding]:
        """Returns the shortest hits, those with other actions first."""
        ways: dict[tuple[str, ...], dict[str, Finding]] = {}
        for run, outcome in sorted(played, key=lambda each: len(each[1].played)):
            hit = outcome.hit_by(self._oracle.name, self._finding.signature)
            if hit and not run.snapshot:
                is_policy = run.inputs.plays_on and self._oracle.threshold
                moves = hit.moves or outcome.played[: hit.signature.length]
                inputs = run.inputs if is_policy else run.inputs.as_script(moves)
                alike = ways.setdefault(hit.signature.actions, {})
                if len(alike) < MOST_HITS and inputs != self._inputs:
                    bot, signature = self._build.scenario.bot, hit.signature
                    found = new_finding(self._oracle, inputs, run.seed, Scores(), signature, bot)
                    found.fault, found.detail = hit.fault, hit.detail
                    alike.setdefault(repr(inputs), found)
        in_turn = [each for alike in ways.values() for each in enumerate(alike.values())]
        return [hit for _, hit in sorted(in_turn, key=lambda each: each[0])[:MOST_HITS]]

    def _best_screened(self, hits: list[Finding], threshold: float) -> Task[list[Finding]]:
        """Returns the few hits that do best on new seeds, those like the finding first."""
        build, claim = self._build, claim_of(self._oracle, threshold)

        def play(hit: Finding, scores: Scores, count: int) -> Task[None]:
            pace = build.auditor.pace_if_it_matters(hit.inputs.steps)
            runs = [Run(hit.inputs, build.seeds.draw()) for _ in range(count)]
            outcomes = yield from build.play([build.auditor.replay(r, pace=pace) for r in runs])
            scores.add(map(claim.score, outcomes))

        wins: list[tuple[int, Finding]] = []
        for hit in hits:
            scores, test = Scores(), Screening(threshold, SCREENING_RUNS, hopeless=0.2)
            if (yield from test.run(scores, partial(play, hit, scores))):
                wins.append((scores.counts[0], hit))
        best = [hit for _, hit in sorted(wins, key=lambda each: -each[0])]
        alike = [hit for hit in best if self._counts(hit)]
        return alike[:MOST_PROOFS] + [hit for hit in best if hit not in alike][:MOST_PROOFS]

    def _prove(self, hit: Finding, threshold: float) -> Task[None]:
        retest = Retest(self._build, lambda number: hit.inputs, claim_of(self._oracle, threshold))
        level = min(self._errors.take(), INTERVAL_TAIL) if self._counts(hit) else INTERVAL_TAIL
        holds = yield from retest.run(RateAbove(threshold, level, PROOF_RUNS), passes_if_there=True)
        now = retest.measured(hit)
        if holds:
            self._sort(now)
        elif (
            self._counts(hit)
            and now.trials >= LEAD_RUNS
            and now.successes >= threshold * now.trials
        ):
            self._nearby.leads.append(now)

    def _new_search(self, budget: Budget) -> Search:
        build, inputs, finding = self._build, self._inputs, self._finding
        if self._verb == "map":
            scenario = build.around(build.scenario.space, [inputs.parameters])
            search = _RandomScripts(ScriptSpace(scenario, build.info), build.seed)
            config = TriageConfig(self._others, max_findings=1, sought=finding)
            return TriagedSearch(
                search, map_triage(scenario, build.info, budget, build.seed, config)
            )
        if self._anywhere:  # any way to a goal counts, but a scan must be told what to look for
            sought = replace(finding.signature, actions=(), place={})
            hunt = HuntConfig(
                *(_long_enough(build.scenario, inputs), build.info, 1, [inputs]),
                sought=finding.model_copy(update={"signature": sought})
                if self._verb == "scan"
                else None,
            )
        else:
            scenario = _long_enough(
                build.around(build.scenario.hunt_space, [inputs.parameters]), inputs
            )
            hunt = HuntConfig(scenario, build.info, 1, [inputs], None, self._others, sought=finding)
        if failing := self.presence.failing:
            hunt = replace(hunt, changed=failing[:1])
        earlier = Results(error_spent={finding.oracle: HALF_ERROR})
        return new_search(self._new_method, hunt, budget, build.seed, earlier, is_default=True)

    def _new_method(self, context: HuntContext) -> Portfolio:
        portfolio = Portfolio(context, [SiteEmitter(context, self.presence)])
        portfolio.explorer.watchers.append(partial(show, self.presence, context))
        return portfolio


class _RandomScripts:
    """A search that plays a map's script at even points."""

    def __init__(self, space: ScriptSpace, seed: int) -> None:
        self._space, self._rng, self._seeds = space, random.Random(seed), Seeds(seed)

    def next_task(self) -> Task[None]:
        yield [Run(self._space.random_inputs(self._rng), self._seeds.draw())]

    def results(self) -> Results:
        return Results()


def _is_copy(hit: Finding, known: Finding) -> bool:
    """Whether an unshrunk hit is a known finding. A long run uses most actions by chance."""
    return is_same(known, hit) and set(hit.signature.actions[-1:]) <= set(known.signature.actions)


def _long_enough(scenario: Scenario, inputs: Inputs) -> Scenario:
    """Returns a scenario with room for these inputs, and for a patch that makes them wait."""
    length = scenario.length
    if length is None:
        return scenario
    if isinstance(length, str):
        length = inputs.steps
    needed = len(inputs.actions) + inputs.turns - len(scenario.opening_lines)
    needed = max(
        needed, sum(m.hold for m in inputs.actions if m.action not in scenario.actions) - 1
    )
    if needed <= length // 2:
        return scenario
    return scenario.model_copy(
        update={"hunt": scenario.hunt.model_copy(update={"length": needed + length})}
    )


def _as_scripts(played: Played) -> Played:
    """Returns a search's runs in a form that plays the same again, with nothing to steer it."""
    return [
        (replace(run, inputs=run.inputs.as_script(outcome.played)), outcome)
        if run.players or run.patience
        else (run, outcome)
        for run, outcome in played
        if not run.uses_snapshots
    ]
