"""All that a picture of a map shows, for the page and for exported images alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from uncheese.check.verdict import Change
from uncheese.errors import UsageError, did_you_mean
from uncheese.map.boxes import Box, ends_within, from_rule, inside_any, some_inside
from uncheese.map.space import Space
from uncheese.report import maps
from uncheese.report.drawing import Drawing
from uncheese.results import Region, Rule
from uncheese.runs import JUDGED
from uncheese.stats.arrays import Floats
from uncheese.study.store import Sample
from uncheese.study.study import Study
from uncheese.view import Bounds, Point, Shape

MOST_SAMPLES = 5000
MOST_NUMBERS = 100_000  # runs times parameters
MOST_LEADS = 8
PROBES = 50  # points at which the view is asked where a run lies
HIDDEN_DRAWS = 16

Side = Literal["proved", "lead", "summary", "rose", "fell"]  # the last two are of a diff


class Dot(IntEnum):
    """How one run is plotted."""

    MISS = 0
    NO_RESULT = 1
    HIT = 2  # last, so that it is drawn on top


@dataclass(frozen=True)
class Patch:
    """One rule, as it is drawn."""

    region: int  # its place among the regions, and after them the leads; -1 for a change
    side: Side
    box: Box
    rule: Rule
    shapes: list[Shape]  # in the game's own view


class MapFigure:
    """The runs and rules of a map, ready to be drawn. That of a diff has `changes`, and no runs."""

    def __init__(
        self, study: Study, drawing: Drawing, changes: Sequence[Change] | None = None
    ) -> None:
        self.study, self._drawing, self.is_diff = study, drawing, changes is not None
        self.space = space = Space(study.scenario)
        self.leads = [lead for lead in study.results.region_leads if lead.rules][:MOST_LEADS]
        most = min(MOST_SAMPLES, MOST_NUMBERS // max(space.parameters, 1))
        samples = [] if self.is_diff else list(study.samples(most))
        points = [sample.parameters for sample in samples]
        self.table = space.table(points)
        self.dots = np.array([self._dot(sample) for sample in samples], np.int8)
        self.places = drawing.places(points)
        sides: list[tuple[Side, Region]] = [("proved", region) for region in study.regions]
        sides += [] if self.is_diff else [("lead", each) for each in self.leads]
        self.patches = [
            self._patch(number, side, rule)
            for number, (side, region) in enumerate(sides)
            for rule in region.rules
        ]
        self.patches += [
            self._patch(number, "summary", region.summary)
            for number, region in enumerate(study.regions)
            if region.summary and region.summary not in region.rules
        ]
        self.doubts = [  # which are left unpainted
            patch.box.within(from_rule(space, doubt))
            for patch in self.patches
            if patch.side != "lead"
            for doubt in patch.rule.doubts
        ]
        self.patches += [patch for change in changes or () for patch in self._changed(change)]
        probed = drawing.places(space.all_values(space.reference[:PROBES]))
        self.view_axes, self.view_scales = self._axes_of_view(probed)
        in_view = [place for place in (*self.places, *probed) if place]
        in_view += [p for patch in self.patches for shape in patch.shapes for p in shape.points]
        self.framing = drawing.view_around(in_view) if in_view else None  # of the game's own view

    @property
    def dot_names(self) -> dict[Dot, str]:
        """The names of the dots that occur, in the order of a legend."""
        scenario = self.study.scenario
        hit, miss = "goal met", "not met"
        if scenario.map.metric:
            hit = f"{'from' if scenario.map.band else scenario.map.direction} {maps.band(scenario)}"
            miss = f"not {hit}"
        names = {Dot.HIT: hit, Dot.MISS: miss, Dot.NO_RESULT: "invalid or crashed"}
        return {dot: name for dot, name in names.items() if dot in self.dots}

    @property
    def verdict(self) -> str:
        """What its paint means."""
        return "in the band" if self.study.scenario.map.band else "too easy"

    @property
    def level_axes(self) -> list[int] | None:
        """The columns that the background lies along, if it does."""
        names = [column.name for column in self.space.columns]
        wanted = self._drawing.settings.extent
        is_ours = self._drawing.background and wanted.keys() <= set(names)
        return [names.index(name) for name in wanted] if is_ours else None

    @property
    def named(self) -> set[int]:
        """The columns that a rule, or a doubt about one, has a condition on."""
        boxes = [*(patch.box for patch in self.patches), *self.doubts]
        return {index for box in boxes for index in box.named}

    @property
    def relevant(self) -> list[int]:
        """The first column of each parameter on which it depends whether a rule holds."""
        space, named = self.space, self.named
        is_derived = any(index >= space.parameters for index in named) or space.allowed_share < 1
        read = {space.places[name].start for name in space.read_by_formulas if is_derived}
        return sorted(read | {index for index in named if index < space.parameters})

    def place_of(self, rule: Rule) -> int:
        """Returns a rule's place among the patches."""
        return next(place for place, patch in enumerate(self.patches) if patch.rule == rule)

    def best_axes(self) -> list[int]:
        """Picks up to two axes: the background's, or else the parameters that matter most."""
        space, results = self.space, self.study.results
        weights = results.importance or {n: np.ptp(each) for n, each in results.courses.items()}
        named = {space.columns[index].name for index in self.named}
        names = sorted(space.places, key=lambda name: (-weights.get(name, 0), name not in named))
        columns = [space.places[name].start for name in names]
        return self.level_axes or sorted([i for i in columns if not space.columns[i].pick][:2])

    def axes_named(self, names: list[str]) -> list[int]:
        known = [None if column.pick else column.name for column in self.space.columns]
        for name in names:
            if name not in known:
                raise UsageError(
                    f"--axes: the map has no number or single choice called {name!r}. "
                    + did_you_mean(name, filter(None, known))
                )
        return [known.index(name) for name in names]

    def arrows(self) -> list[Shape]:
        """Returns arrows that show how things moved in one run of the largest region."""
        runs = [run for region in self.study.regions[:1] for run in region.recordings[:1]]
        film = self._drawing.film(runs[0].moments) if runs and not self.is_diff else None
        return film.trails(arrow=True) if film else []

    def shares(self, axes: list[int], cells: int) -> tuple[list[Floats], Floats]:
        """Returns a grid's edges, and for each cell, for how much of the rest the regions hold."""
        space, rng = self.space, np.random.default_rng(0)
        columns = [space.columns[index] for index in axes]
        ends = [
            (each.low - (each.step or 0) / 2, each.high + (each.step or 0) / 2) for each in columns
        ]
        sizes = [min(column.count or cells, 3 * cells) for column in columns]
        edges = [np.linspace(*own, size + 1) for own, size in zip(ends, sizes, strict=True)]
        middles = np.meshgrid(*((own[1:] + own[:-1]) / 2 for own in edges))
        rows = space.spread(rng.random((HIDDEN_DRAWS, space.parameters))).repeat(middles[0].size, 0)
        if any(column.derived for column in columns):  # which cannot be set
            rows = space.spread(rng.random(rows.shape))
        else:
            rows[:, axes] = np.tile(
                np.stack([own.ravel() for own in middles], 1), (HIDDEN_DRAWS, 1)
            )
        table = space.complete(rows)
        table = table[space.allowed(table)]
        holds = inside_any([each.box for each in self.patches if each.side == "proved"], table)
        holds &= ~inside_any(self.doubts, table)
        inside, every = (np.histogramdd(table[:, axes], edges, weights=w)[0] for w in (holds, None))
        return edges, inside / np.maximum(every, 1)

    def _axes_of_view(self, places: list[Point | None]) -> tuple[list[int] | None, list[Point]]:
        """Returns the two parameters along the view's axes, and the slope and offset of each."""
        if not all(places):
            return None, []
        space, axes, scales = self.space, [], []
        for wanted in np.transpose(np.array(places)):
            for index, own in enumerate(space.reference[: len(places), : space.parameters].T):
                slope = np.cov(own, wanted)[0, 1] / own.var(ddof=1) if np.ptp(own) else 0
                offset = np.mean(wanted - slope * own)
                if slope and np.allclose(slope * own + offset, wanted) and index not in axes:
                    axes.append(index)
                    scales.append((float(slope), float(offset)))
                    break
        return (axes, scales) if len(axes) == 2 else (None, [])

    def _dot(self, sample: Sample) -> Dot:
        settings = self.study.scenario.map
        if sample.ending not in JUDGED or (settings.metric and sample.metric is None):
            return Dot.NO_RESULT
        is_hit = sample.success
        if sample.metric is not None and settings.band:
            is_hit = settings.band[0] <= sample.metric <= settings.band[1]
        elif sample.metric is not None:
            excess = sample.metric - settings.thresholds[0]
            is_hit = excess > 0 if settings.direction == "above" else excess < 0
        return Dot.HIT if is_hit else Dot.MISS

    def _changed(self, change: Change) -> list[Patch]:
        """Returns the parts of either build's rules that runs show to have changed."""
        space, subjects = self.space, [*change.before, *change.after]
        rules = [rule for each in subjects if isinstance(each, Region) for rule in each.rules]
        return [
            Patch(-1, "rose" if part.after > part.before else "fell", box, part.where, [])
            for part in change.parts
            for box in (from_rule(space, r).within(from_rule(space, part.where)) for r in rules)
            if len(some_inside(space, box))
        ]

    def _patch(self, region: int, side: Side, rule: Rule) -> Patch:
        box = from_rule(self.space, rule)
        bounds: Bounds = {
            column.name: ends_within(column, box.low[index], box.high[index])
            for index, column in enumerate(self.space.columns)
            if not column.choices and (not column.derived or index in box.bounded)
        }
        # A view knows only ranges, so it would outline far more than a slanted rule holds.
        return Patch(region, side, box, rule, [] if box.slants else self._drawing.rule(bounds))
