"""Proves candidate rules with fresh runs, each on its own, and measures the regions they form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uncheese.evidence.error_budget import STUDY_ERROR, ErrorBudget
from uncheese.map.arrays import Floats
from uncheese.map.boxes import Box, draw_inside, from_rule, inside_any, join
from uncheese.map.claims import NO_SCORES, Claim, first_levels
from uncheese.map.fresh import Cell, FreshRun, Piles, Stream
from uncheese.map.regions import Surveyor
from uncheese.results import Region
from uncheese.runs import Recording

FEWEST_REGION_RUNS = 10
KEPT_FOR_A_JOIN = 3  # runs held back for each rule that joins another, to measure their region
STRIDE = 0.3  # of the runs that a rule should still need, so that few are asked in vain
LONG_SHOT = 3  # luck can make a test this many times cheaper, or dearer, than expected
LARGE_RULE = 0.03  # of all that the rules cover
SECOND_CHANCE = 1.5  # standard errors
REPLACED_AT = 0.7  # an earlier rule goes when new ones cover this much of it
MOST_RECORDED = 6  # runs of one rule or region, in the hope of a success and a failure

Shape = tuple[Box, ...]


@dataclass(frozen=True)
class Wanted:
    cell: Cell
    point: Floats
    record: bool


class Proof:
    """It goes in rounds: `next_round`, then `add` for each run in the order asked."""

    def __init__(
        self,
        claims: list[Claim],
        earlier: Sequence[Region],
        surveyor: Surveyor,
        errors: ErrorBudget,
        rng: np.random.Generator,
    ) -> None:
        self.runs = 0
        self._surveyor, self._space = surveyor, surveyor.space
        self._errors, self._rng = errors, rng
        self._earlier = {
            tuple(from_rule(self._space, rule) for rule in region.rules): region
            for region in earlier
        }
        self._kept = [box for shape in self._earlier for box in shape]
        self._claims = claims
        for claim in claims:
            claim.proved = claim.box in self._kept
        self._first_levels = first_levels(claims, errors.take()) if claims else {}
        self._piles = Piles(self._space, [claim.box for claim in claims] + self._kept)
        self._streams: dict[Shape, Stream] = {}
        self._shapes = list(self._earlier)

    def next_round(self, room: int) -> list[Wanted]:
        """At most `room` runs. None are left to ask when there is nothing to prove or measure."""
        wanted: list[Wanted] = []
        for shape in self._shapes:
            if shape not in self._earlier:
                lacking = FEWEST_REGION_RUNS - len(self._stream(shape).runs)
                wanted += self._ask(shape, lacking, room - len(wanted))
        spare = room - len(wanted) - KEPT_FOR_A_JOIN * sum(len(each) - 1 for each in self._shapes)
        wanted += self._for_claims(self._open(), spare)
        if not wanted:
            # Bad luck in its first runs must not lose a large rule while there is room.
            large = LARGE_RULE * sum(claim.worth for claim in self._claims)
            unlucky = [claim for claim in self._open() if claim.worth >= large]
            wanted = self._for_claims(unlucky, spare, SECOND_CHANCE)
        return wanted or self._for_regions(room)

    def add(self, cell: Cell, run: FreshRun) -> None:
        self.runs += 1
        self._piles.runs[cell].append(run)

    def settle(self) -> None:
        """Takes account of the runs added."""
        before = self._proved()
        for claim in self._open():
            self._stream((claim.box,)).read()
        for _ in range(2):  # the first claim to stand lowers the bar for the rest
            for claim in self._open():
                if claim.is_shown_by(self._stream((claim.box,)).scores, self._level(claim)):
                    claim.proved = self._errors.claim_stands = True
        proved = self._proved()
        if proved != before:
            self._kept = [box for box in self._kept if not self._is_replaced(box, proved)]
            self._shapes = [tuple(group) for group in join(self._space, proved + self._kept)]
        for shape in self._shapes:
            self._stream(shape).read()

    def regions(self) -> list[Region]:
        regions = []
        for shape in self._shapes:
            region, earlier = self._region(shape), self._earlier.get(shape)
            regions.append(earlier if earlier and earlier.trials >= region.trials else region)
        return regions

    def leads(self) -> list[Region]:
        """The open rules that still look true, by the search and their fresh runs together."""
        leads = []
        for claim in self._open():
            stream = self._streams.get((claim.box,))
            scores = stream.scores if stream else NO_SCORES
            if not claim.looks_true(scores):
                continue
            if len(scores):
                leads.append(self._region((claim.box,)))
            else:
                leads.append(self._surveyor.searched(claim.box))
        return sorted(leads, key=lambda lead: -lead.share)

    def _level(self, claim: Claim) -> float:
        return STUDY_ERROR if self._errors.claim_stands else self._first_levels[claim]

    def _open(self) -> list[Claim]:
        return [claim for claim in self._claims if not claim.proved]

    def _proved(self) -> list[Box]:
        return [claim.box for claim in self._claims if claim.proved]

    def _for_claims(self, claims: list[Claim], room: int, hope: float = 0.0) -> list[Wanted]:
        """The rule that adds most for its cost, and the next ones as far as the room is ample.

        Tests that share a tight room can all fall short where one alone would have passed.
        """
        needs = {claim: self._runs_needed(claim, hope) for claim in claims}
        wanted: list[Wanted] = []
        unpromised = float(room)
        for claim in sorted(needs, key=lambda claim: -claim.worth / needs[claim]):
            if needs[claim] <= (unpromised if wanted else LONG_SHOT * room):
                stride = math.ceil(STRIDE * min(needs[claim], room))
                wanted += self._ask((claim.box,), stride, room - len(wanted))
                unpromised -= LONG_SHOT * needs[claim]
        return wanted

    def _runs_needed(self, claim: Claim, hope: float) -> float:
        stream = self._stream((claim.box,))
        scores = stream.scores
        runs_a_score = (len(stream.runs) + 4) / (len(scores) + 4)
        return claim.runs_needed(scores, self._level(claim), hope) * runs_a_score

    def _for_regions(self, room: int) -> list[Wanted]:
        """Narrows the intervals, first those with the fewest runs for their region's size."""
        wanted: list[Wanted] = []
        weights = {shape: math.sqrt(self._surveyor.share(shape)) + 1e-9 for shape in self._shapes}
        runs = {shape: len(self._stream(shape).runs) for shape in self._shapes}
        in_order = sorted(self._shapes, key=lambda shape: runs[shape] / weights[shape])
        for shape in in_order[: len(in_order) // 2 + 1]:
            wanted += self._ask(shape, FEWEST_REGION_RUNS + runs[shape] // 2, room - len(wanted))
        return wanted

    def _ask(self, shape: Shape, more: int, most: int) -> list[Wanted]:
        points = self._stream(shape).ask(more, most)
        recorded = self._piles.recorded(shape) if points else []
        is_lacking = len(recorded) < MOST_RECORDED and len(self._examples(recorded)) < 2
        return [Wanted(*each, is_lacking and turn < 2) for turn, each in enumerate(points)]

    def _stream(self, shape: Shape) -> Stream:
        if shape not in self._streams:
            self._streams[shape] = Stream(self._piles, shape, int(self._rng.integers(2**63)))
        return self._streams[shape]

    def _region(self, shape: Shape) -> Region:
        runs = self._streams[shape].runs if shape in self._streams else []
        examples = self._examples(self._piles.recorded(shape))
        return self._surveyor.measured(shape, runs, examples, self._is_proved_whole(shape))

    def _is_proved_whole(self, shape: Shape) -> bool:
        """Rules that overlap can each be true while their region is not, so it has its own test."""
        claim = next((each for each in self._claims if each.proved and each.box in shape), None)
        if claim is None or shape not in self._streams:
            return False
        return len(shape) == 1 or claim.is_shown_by(self._streams[shape].scores, STUDY_ERROR)

    def _examples(self, recorded: list[FreshRun]) -> list[Recording]:
        """A run above the threshold, then one that is not."""
        threshold = self._surveyor.samples.threshold
        above = [run.recording for run in recorded if run.score > threshold]
        below = [run.recording for run in recorded if run.score <= threshold]
        return list(filter(None, above[:1] + below[:1]))

    def _is_replaced(self, earlier: Box, proved: list[Box]) -> bool:
        points = draw_inside(self._space, [earlier], 200, self._rng)
        return bool(inside_any(proved, points).sum() >= REPLACED_AT * len(points))
