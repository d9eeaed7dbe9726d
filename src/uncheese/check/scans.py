"""Checks a soft-lock, a stuck player or a loop, which no one run can show."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from uncheese.check.build import Build, require_judged
from uncheese.check.effort import Effort
from uncheese.check.legality import require_listed, require_played
from uncheese.check.neighbours import choices_along, variations
from uncheese.check.new_errors import with_new_errors
from uncheese.check.presence import Presence
from uncheese.check.verdict import CheckStatus, Verdict
from uncheese.check.way_back import SiteEmitter, show
from uncheese.errors import UsageError
from uncheese.explore.context import HuntConfig, HuntContext
from uncheese.explore.legs import Leg
from uncheese.hunt.search import new_search
from uncheese.results import Finding, Results
from uncheese.runs import Inputs, Move, Outcome, Run
from uncheese.scan.findings import LOOP, SOFTLOCK, STUCK
from uncheese.scan.search import Scan
from uncheese.search.budget import Budget, Limits
from uncheese.search.task import Search, Task
from uncheese.signatures import could_be, is_same

_NEEDS = {SOFTLOCK: "finish", LOOP: "wealth"}
_PRESENT = {
    SOFTLOCK: "After the same inputs, a search still finds no way to finish.",
    STUCK: "After the same inputs, still nothing that is pressed makes a difference.",
    LOOP: "The same loop still gains each round.",
}
_GONE = {
    SOFTLOCK: "After these inputs the game can now be finished, or it ends",
    STUCK: "After these inputs the game now answers, or it ends",
    LOOP: "This loop no longer keeps gaining",
}


def needs_a_scan(finding: Finding) -> bool:
    return finding.oracle in _PRESENT


class ScanCheck:
    """Scans near the finding, and tests it with what that has learned of the game."""

    def __init__(
        self, build: Build, finding: Finding, inputs: Inputs, others: Sequence[Finding], runs: int
    ) -> None:
        self._build, self._finding, self._inputs = build, finding, inputs
        self._others = [each for each in others if not is_same(each, finding)]
        self._effort = Effort(runs, inputs.steps)
        self._lead_in = inputs.first(len(finding.actions))
        self._presence = Presence(build, finding, self._lead_in)
        self._has_gained = False  # any run, of what the loop gained
        self._played = list[tuple[Run, Outcome]]()
        self._scan: Scan
        self._context: HuntContext
        self._search: Search

    def verdict(self) -> Task[Verdict]:
        verdict = Verdict(CheckStatus.PRESENT, _PRESENT[self._finding.oracle])
        if not (is_there := (yield from self.is_there())):
            verdict = yield from self._once_gone(is_sure=is_there is not None)
        own = [*self._played, *self._presence.proofs]
        verdict = yield from with_new_errors(self._build, verdict, self._finding, self._others, own)
        return self._build.with_notes(verdict)

    def is_there(self) -> Task[bool | None]:
        """Whether the finding's own inputs still do it, or None if that cannot be told."""
        build, finding, inputs = self._build, self._finding, self._inputs
        if (key := _NEEDS.get(finding.oracle)) and not getattr(build.scenario.scan, key):
            raise UsageError(f"The scenario has no scan.{key}, so nothing could see it again.")
        require_listed(build, inputs, finding.offered)
        yield from build.preflight(lambda rng: inputs)
        run = Run(inputs, finding.seed, new_process=True)
        self._played = [(run, outcome) for outcome in (yield from build.play([run]))]
        require_judged([outcome for _, outcome in self._played])
        if finding.oracle == LOOP:  # which needs nothing of a scan but its means to play
            self._new_scan(Budget(Limits()))
            if (yield from self._scan.is_still_there(finding, inputs)):
                return True
        yield from self._presence.follow_own_inputs()
        yield from build.search(self._new_scan, None, self._effort.scan_steps, self._more_steps)
        self._context.budget.limits = Limits()
        return finding.oracle != LOOP and (yield from self._scan.is_still_there(finding, inputs))

    def _more_steps(self, results: Results, searched: int) -> int:
        return self._effort.more_steps(searched) * self._presence.wants_more(results.coverage)

    def _once_gone(self, *, is_sure: bool) -> Task[Verdict]:
        finding, gone = self._finding, _GONE[self._finding.oracle]
        if not self._presence.is_on_track:
            yield from self._presence.do_the_thing()
            for run, _ in self._presence.proofs:
                yield from self._examine(run.inputs, run.seed, tuple(finding.loop))
        yield from self._try_neighbours()
        refused = require_played(self._build, self._played, finding.offered)
        results = self._search.results()
        alike = [each for each in results.findings if each.oracle == finding.oracle]
        moved = next((each for each in alike if could_be(finding, each)), None)
        lead = next((e for e in results.leads if e.oracle != LOOP and could_be(finding, e)), None)
        others = tuple(each for each in alike if each is not moved)
        if moved:
            return Verdict(
                CheckStatus.MOVED, f"{gone}, but another like it is there.", None, moved, others
            )
        if not is_sure or lead:
            reason = "A search found no way to finish, but had not run dry. Give it more --runs."
            return Verdict(CheckStatus.INCONCLUSIVE, reason, None, lead, others)
        if finding.gain and not self._has_gained:
            reason = (
                f"No run gained any {' or '.join(finding.gain)}, so its source may have moved. "
                "Give the search more --runs, or remove the file."
            )
            return Verdict(CheckStatus.INCONCLUSIVE, reason, other_ways=others)
        reason = f"{gone}, and its variations and a scan found none like it. {refused}".strip()
        fixed = Verdict(CheckStatus.FIXED, reason, other_ways=others)
        return self._presence.judged(fixed, results.coverage)

    def _try_neighbours(self) -> Task[None]:
        build, lead_in, seed = self._build, self._lead_in, self._finding.seed
        loop, fixed = tuple(self._finding.loop), len(build.scenario.opening_lines)
        choices = yield from choices_along(build, self._inputs, seed)
        rounds = variations(loop, lambda position: choices(len(lead_in.actions) + position))
        lead_ins = (
            replace(lead_in, actions=e) for e in variations(lead_in.actions, choices, fixed)
        )
        last_step = build.steps + self._effort.neighbour_steps
        for inputs, body in chain(
            ((lead_in, e) for e in rounds if e and loop), ((e, loop) for e in lead_ins)
        ):
            if build.steps >= last_step:
                return
            yield from self._examine(inputs, seed, body)

    def _examine(self, inputs: Inputs, seed: int, loop: tuple[Move, ...]) -> Task[None]:
        if not self._context.triage.has_enough:
            yield from self._build.follow(self._scan.examine(inputs, seed, loop))

    def _see(self, context: HuntContext, leg: Leg) -> None:
        show(self._presence, context, leg)
        is_gained = [name in self._finding.gain for name in context.fields.names]
        wealth = context.fields.widened(leg.trace.table)[:, is_gained]
        self._has_gained |= bool((wealth[1:] > wealth[:-1]).any())

    def _new_scan(self, budget: Budget) -> Search:
        def method(context: HuntContext) -> Scan:
            self._scan = Scan(context, [], [SiteEmitter(context, self._presence)])
            self._scan.explorer.watchers.append(partial(self._see, context))
            self._context = context
            return self._scan

        build = self._build
        config = HuntConfig(
            build.scenario, build.info, 1, [self._inputs], None, self._others, self._finding
        )
        self._search = new_search(method, config, budget, build.seed, None, is_default=True)
        return self._search
