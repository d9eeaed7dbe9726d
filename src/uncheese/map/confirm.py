"""Confirms candidate rules with fresh runs, and measures the regions that they form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from uncheese.map.boxes import Box, covered, from_rule
from uncheese.map.holdout import FreshRun, Holdout, Stratum, Stream
from uncheese.map.hypothesis import NO_SCORES, Hypothesis, first_levels
from uncheese.map.regions import CUT_LEVEL, RegionBuilder
from uncheese.map.settings import SETTINGS
from uncheese.map.touching import join
from uncheese.results import Region
from uncheese.stats.alpha import STUDY_ERROR, ErrorBudget
from uncheese.stats.arrays import Floats

RuleSet = tuple[Box, ...]


@dataclass(frozen=True)
class WantedRun:
    """A point that the confirmation wants played."""

    stratum: Stratum
    point: Floats
    record: bool


class Proof(Protocol):
    """Tests what a search has found, on runs that the search never saw.

    It goes in rounds: `next_round`, then `add` for each run in the order asked, then `settle`.
    """

    runs: int

    @property
    def is_measured(self) -> bool:
        """Whether each region has enough runs to be shown."""

    def next_round(self, room: int) -> list[WantedRun]:
        """Returns at most `room` runs, and none when there is nothing to prove or measure."""

    def add(self, wanted: WantedRun, run: FreshRun) -> None: ...

    def settle(self) -> None:
        """Takes account of the runs added."""

    def proved(self) -> list[Box]: ...

    def boxes(self) -> list[Box]:
        """Returns where the runs behind its regions lie."""

    def regions(self) -> list[Region]: ...

    def leads(self) -> list[Region]:
        """Returns what is not proved, and still looks true."""


class Confirmation:
    """The proof that each candidate rule is past a threshold."""

    def __init__(
        self,
        hypotheses: list[Hypothesis],
        earlier: Sequence[Region],
        builder: RegionBuilder,
        errors: ErrorBudget,
        rng: np.random.Generator,
    ) -> None:
        self.runs = 0
        self._builder, self._space = builder, builder.space
        self._errors, self._rng = errors, rng
        self._earlier = {
            tuple(from_rule(self._space, rule) for rule in region.rules): region
            for region in earlier
        }
        self._kept = [box for rule_set in self._earlier for box in rule_set]
        self._earlier_summaries = [
            from_rule(self._space, each.summary) for each in earlier if each.summary
        ]
        self._hypotheses = hypotheses
        for hypothesis in hypotheses:
            hypothesis.proved = hypothesis.box in self._kept
        self._first_levels = first_levels(hypotheses, errors.take()) if hypotheses else {}
        self._holdout = Holdout(
            self._space, [hypothesis.box for hypothesis in hypotheses] + self._kept
        )
        self._streams: dict[RuleSet, Stream] = {}
        self._rule_sets = list(self._earlier)

    @property
    def is_measured(self) -> bool:
        new = (each for each in self._rule_sets if each not in self._earlier)
        return all(len(self._stream(each).runs) >= SETTINGS.fewest_region_runs for each in new)

    def next_round(self, room: int) -> list[WantedRun]:
        wanted: list[WantedRun] = []
        for rule_set in self._rule_sets:
            if rule_set not in self._earlier:
                lacking = SETTINGS.fewest_region_runs - len(self._stream(rule_set).runs)
                wanted += self._ask(rule_set, lacking, room - len(wanted))
        spare = (
            room
            - len(wanted)
            - SETTINGS.runs_kept_for_a_join * sum(len(each) - 1 for each in self._rule_sets)
        )
        wanted += self._for_hypotheses(self._open(), spare)
        # Bad luck in its first runs must not lose a rule while there is room.
        wanted = wanted or self._for_hypotheses(self._open(), spare, SETTINGS.second_chance)
        return wanted or self._for_regions(room)

    def add(self, wanted: WantedRun, run: FreshRun) -> None:
        self.runs += 1
        self._holdout.runs[wanted.stratum].append(run)

    def settle(self) -> None:
        before = self.proved()
        for hypothesis in self._open():
            self._stream((hypothesis.box,)).read()
        for _ in range(2):  # the first claim to stand lowers the bar for the rest
            for hypothesis in self._open():
                if hypothesis.is_shown_by(
                    self._stream((hypothesis.box,)).scores, self._level(hypothesis)
                ):
                    hypothesis.proved = self._errors.claim_stands = True
        proved = self.proved()
        if proved != before:
            self._kept = [box for box in self._kept if not self._is_replaced(box, proved)]
            self._rule_sets = [tuple(group) for group in join(self._space, proved + self._kept)]
        for rule_set in self._rule_sets:
            self._stream(rule_set).read()

    def boxes(self) -> list[Box]:
        return [box for rule_set in self._rule_sets for box in rule_set]

    def regions(self) -> list[Region]:
        regions = []
        for rule_set in self._rule_sets:
            region, earlier = self._region(rule_set), self._earlier.get(rule_set)
            regions.append(earlier if earlier and earlier.trials >= region.trials else region)
        return regions

    def leads(self) -> list[Region]:
        leads = []
        for hypothesis in self._open():
            stream = self._streams.get((hypothesis.box,))
            scores = stream.scores if stream else NO_SCORES
            if hypothesis.is_summary or not hypothesis.looks_true(scores):
                continue
            if len(scores):
                leads.append(self._region((hypothesis.box,)))
            else:
                leads.append(self._builder.searched(hypothesis.box))
        return sorted(leads, key=lambda lead: -lead.share)

    def _level(self, hypothesis: Hypothesis) -> float:
        return STUDY_ERROR if self._errors.claim_stands else self._first_levels[hypothesis]

    def _open(self) -> list[Hypothesis]:
        return [hypothesis for hypothesis in self._hypotheses if not hypothesis.proved]

    def proved(self) -> list[Box]:
        return [each.box for each in self._hypotheses if each.proved and not each.is_summary]

    def _for_hypotheses(
        self, hypotheses: list[Hypothesis], room: int, hope: float = 0.0
    ) -> list[WantedRun]:
        """Asks for runs for the rule that adds most for its cost, and for more if room is ample.

        Tests that share a tight room can all fall short where one alone would have passed.
        """
        needs = {hypothesis: self._runs_needed(hypothesis, hope) for hypothesis in hypotheses}
        wanted: list[WantedRun] = []
        unpromised = float(room)
        for hypothesis in sorted(
            needs, key=lambda hypothesis: -hypothesis.worth / needs[hypothesis]
        ):
            if needs[hypothesis] <= (unpromised if wanted else SETTINGS.long_shot * room):
                stride = math.ceil(min(needs[hypothesis], room) / SETTINGS.long_shot)
                wanted += self._ask((hypothesis.box,), stride, room - len(wanted))
                unpromised -= SETTINGS.long_shot * needs[hypothesis]
        return wanted

    def _runs_needed(self, hypothesis: Hypothesis, hope: float) -> float:
        stream = self._stream((hypothesis.box,))
        scores = stream.scores
        runs_a_score = (len(stream.runs) + 2) / (len(scores) + 2)
        return hypothesis.runs_needed(scores, self._level(hypothesis), hope) * runs_a_score

    def _for_regions(self, room: int) -> list[WantedRun]:
        """Narrows the intervals, first those with the fewest runs for their region's size."""
        wanted: list[WantedRun] = []
        weights = {  # never zero, though a share may be
            rule_set: math.sqrt(self._builder.share(rule_set)) + 1e-9
            for rule_set in self._rule_sets
        }
        runs = {rule_set: len(self._stream(rule_set).runs) for rule_set in self._rule_sets}
        in_order = sorted(self._rule_sets, key=lambda rule_set: runs[rule_set] / weights[rule_set])
        for rule_set in in_order[: len(in_order) // 2 + 1]:
            wanted += self._ask(
                rule_set, SETTINGS.fewest_region_runs + runs[rule_set] // 2, room - len(wanted)
            )
        return wanted

    def _ask(self, rule_set: RuleSet, more: int, most: int) -> list[WantedRun]:
        points = self._stream(rule_set).ask(more, most)
        recorded = self._holdout.recorded(rule_set) if points else []
        lacking = SETTINGS.recorded_runs - len(recorded)
        return [WantedRun(*each, turn < lacking) for turn, each in enumerate(points)]

    def _stream(self, rule_set: RuleSet) -> Stream:
        if rule_set not in self._streams:
            self._streams[rule_set] = Stream(
                self._holdout, rule_set, int(self._rng.integers(2**63))
            )
        return self._streams[rule_set]

    def _region(self, rule_set: RuleSet) -> Region:
        runs = self._streams[rule_set].runs if rule_set in self._streams else []
        examples = self._builder.examples(self._holdout.recorded(rule_set))
        region = self._builder.measured(rule_set, runs, examples, self._is_well_proved(rule_set))
        summaries = [each.box for each in self._hypotheses if each.proved and each.is_summary]
        return self._builder.summarised(region, rule_set, summaries + self._earlier_summaries)

    def _is_well_proved(self, rule_set: RuleSet) -> bool:
        """Whether a region passes as a whole, and so clearly that its interval may be cut.

        Rules that overlap can each be true while their region is not, so it has its own test.
        """
        hypothesis = next((each for each in self._hypotheses if each.box in rule_set), None)
        if hypothesis is None or rule_set not in self._streams:
            return False
        return hypothesis.is_shown_by(self._streams[rule_set].scores, CUT_LEVEL)

    def _is_replaced(self, earlier: Box, proved: list[Box]) -> bool:
        return covered(self._space, earlier, proved) >= SETTINGS.replaced_at
