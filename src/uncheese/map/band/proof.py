"""Measures settings on fresh runs until ten are in the band, and then proves rules around them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from uncheese.map.band.evidence import Band, by_point, is_even, is_uneven, means_of, measured
from uncheese.map.band.method import BandMethod
from uncheese.map.band.settings import BAND
from uncheese.map.boxes import Box, covered, draw_inside, from_rule
from uncheese.map.confirm import WantedRun
from uncheese.map.holdout import FreshRun
from uncheese.map.method import Scoring
from uncheese.map.regions import RegionBuilder
from uncheese.map.settings import SETTINGS
from uncheese.map.touching import can_be_hit
from uncheese.results import Region
from uncheese.scenario import Scenario
from uncheese.stats.alpha import STUDY_ERROR, ErrorBudget
from uncheese.stats.arrays import Floats

SMALLEST_ROUND = 16  # runs, to keep the workers busy


@dataclass(eq=False)
class _Subject:
    """A setting or a rule under test."""

    box: Box
    point: Floats | None = None  # of a setting
    level: float = 0.0  # of a rule's test, until a claim stands
    runs: list[FreshRun] = field(default_factory=list)
    is_in_band: bool = False

    @property
    def scores(self) -> Floats:
        return np.array([run.score for run in self.runs if not math.isnan(run.score)])

    @property
    def points(self) -> list[Floats]:
        """The scores at each point of a rule, for those that have enough to show a spread."""
        return by_point([run.score for run in self.runs])


class BandProof:
    """The proof of a band.

    One setting alone is dear to prove. So settings are shown once their runs together prove that
    there are any in the band, and each then stands by its own counts.
    """

    def __init__(
        self,
        scenario: Scenario,
        band: Band,
        method: BandMethod,
        earlier: Sequence[Region],
        builder: RegionBuilder,
        errors: ErrorBudget,
        rng: np.random.Generator,
    ) -> None:
        self.runs = 0
        self._precision, self._scoring = scenario.map.precision, Scoring(scenario)
        self._band, self._method, self._builder, self._space = band, method, builder, builder.space
        self._earlier, self._errors, self._rng = list(earlier), errors, rng
        self._rule_level = BAND.error_of_rules * (level := errors.take())
        self._level = level - self._rule_level  # of the settings
        self._settings: list[_Subject] = []
        self._rules: list[_Subject] | None = None  # they are fitted once the settings have had runs
        self._by_key: dict[bytes, _Subject] = {}
        self._unlearned: list[tuple[Floats, float]] = []
        self._setting_cost = max(BAND.usual_cost * band.noise, BAND.fewest_values)
        self._rule_cost = BAND.fewest_values * (band.noise + BAND.runs_a_point)
        self._has_run_dry = False  # the model knows of no further setting

    @property
    def is_measured(self) -> bool:
        return True

    def next_round(self, room: int) -> list[WantedRun]:
        if self._unlearned:
            self._method.seen.add(*map(np.array, zip(*self._unlearned, strict=True)))
            self._unlearned = []
        # Settings that could not be shown would be lost, so their evidence goes before all else.
        is_urgent = self._found() and room <= self._runs_to_show_settings()
        wanted = self._for_narrowing() if is_urgent else []
        wanted = wanted or self._for_settings(room) or self._for_rules(room)
        return (wanted or self._for_narrowing())[:room]

    def add(self, wanted: WantedRun, run: FreshRun) -> None:
        self.runs += 1
        self._by_key[wanted.stratum].runs.append(run)
        self._unlearned.append((wanted.point, run.score))

    def settle(self) -> None:
        band, errors = self._band, self._errors
        for setting in self._settings:
            is_measured = len(setting.scores) >= BAND.fewest_values
            setting.is_in_band = is_measured and band.chance_inside(setting.scores) >= BAND.shown_at
        for rule in filter(lambda rule: rule.runs and not rule.is_in_band, self._rules or ()):
            points, level = rule.points, STUDY_ERROR if errors.claim_stands else rule.level
            is_inside = band.log_evidences(means_of(points), BAND.runs_a_point).min() >= -math.log(
                level
            )
            rule.is_in_band = is_inside and is_even(points, band.low, band.high)
            errors.claim_stands |= rule.is_in_band
        errors.claim_stands |= bool(self._found()) and not self._runs_to_show_settings()

    def proved(self) -> list[Box]:
        return [each.box for each in self._standing()]

    def boxes(self) -> list[Box]:
        return self.proved()

    def regions(self) -> list[Region]:
        regions = self._earlier + list(map(self._region, self._standing()))
        return sorted(
            regions, key=lambda each: (-each.share, abs(each.estimate - self._band.middle))
        )

    def leads(self) -> list[Region]:
        standing = self._standing()
        settings = [each for each in self._settings if len(each.scores) and self._is_hopeful(each)]
        hopeful = [*filter(self._is_hopeful, self._rules or ()), *settings]
        return [self._region(each) for each in hopeful if each not in standing]

    def _runs_to_show_settings(self) -> float:
        """Estimates the runs until it is proved that some setting is in the band."""
        if self._errors.claim_stands:
            return 0
        band, stake = self._band, BAND.stake
        screened = int(BAND.screening * band.noise)  # most that fail do so at once
        scores = [each.scores[screened:] for each in self._settings]
        # Each setting is a bet against three claims: that all are too hard, that all are too easy,
        # and that each is one or the other. The last is the dearest to refute, so it has a margin.
        sides = np.reshape([band.log_evidences(each) for each in scores], (-1, 2))
        wider = replace(band, low=band.low - band.margin, high=band.high + band.margin)
        either = np.reshape([wider.log_evidences(each) for each in scores], (-1, 2))
        # The harmonic mean, since a setting outside is played alike on either side of the band.
        bets = (*sides.T, math.log(2) - np.logaddexp.reduce(-either, axis=1))
        wealths = (np.logaddexp(math.log(1 - stake), math.log(stake) + own).sum() for own in bets)
        lacking = -math.log(self._level) - float(min(wealths))
        # A run adds about a third of 1 / noise, as few settings lie just at the middle.
        return 3 * (lacking + 1) * max(band.noise, BAND.usual_noise) if lacking > 0 else 0

    def _found(self) -> list[_Subject]:
        return [each for each in self._settings if each.is_in_band]

    def _standing(self) -> list[_Subject]:
        rules = [each for each in self._rules or () if each.is_in_band]
        return rules + (self._found()[: self._settings_wanted] if self._errors.claim_stands else [])

    @property
    def _settings_wanted(self) -> int:
        return max(BAND.recommended - sum(not region.rules for region in self._earlier), 0)

    def _is_hopeful(self, subject: _Subject) -> bool:
        band = self._band
        if subject.point is None:
            points = subject.points
            chance = band.chance_inside(means_of(points), BAND.runs_a_point)
            is_too_dear = len(subject.runs) > 2 * self._rule_cost
            is_hopeless = is_too_dear or is_uneven(points, band.low, band.high)
            # Few rules could take its place, so bad luck at its start must not end it.
            is_young = len(subject.runs) < self._rule_cost / 2
            return (is_young or chance >= BAND.dropped_at) and not is_hopeless
        is_too_dear = len(subject.runs) > 2 * self._setting_cost
        is_playable = 2 * len(subject.scores) >= len(subject.runs)
        is_likely = band.chance_inside(subject.scores) >= BAND.dropped_at
        return subject.is_in_band or (is_likely and is_playable and not is_too_dear)

    def _is_racing(self, setting: _Subject) -> bool:
        is_sure = (
            setting.is_in_band and self._band.chance_inside(setting.scores) >= BAND.accepted_at
        )
        is_spent = setting.is_in_band and len(setting.runs) > 2 * self._setting_cost
        return self._is_hopeful(setting) and not is_sure and not is_spent

    def _for_settings(self, room: int) -> list[WantedRun]:
        """Plays on the settings that are in doubt, and takes on new ones while there is room."""
        hopeful = list(filter(self._is_hopeful, self._settings))
        racing = list(filter(self._is_racing, hopeful))
        at_once = min(max(room / self._setting_cost // 2, 1), BAND.most_racing)
        has_room = room > self._setting_cost / 2 or not self._settings
        while has_room and len(racing) < at_once and len(hopeful) < self._settings_wanted:
            if self._has_run_dry or not (setting := self._new_setting(racing)):
                self._has_run_dry = True
                break
            hopeful.append(setting)
            racing.append(setting)
        stride = max(
            math.ceil(self._setting_cost / BAND.rounds), SMALLEST_ROUND // max(len(racing), 1)
        )
        return [run for each in racing for run in self._ask(each, stride)]

    def _new_setting(self, racing: list[_Subject]) -> _Subject | None:
        space = self._space
        earlier = space.table([region.parameters for region in self._earlier if not region.rules])
        kept = np.vstack([earlier, self._points_of(self._found())])
        is_open = self._points_of([each for each in racing if not each.is_in_band])
        point = self._method.next_setting(kept, is_open, self._points_of(self._settings))
        if point is None:
            return None
        self._settings.append(_Subject(Box.at(space, point), point))
        return self._settings[-1]

    def _points_of(self, settings: list[_Subject]) -> Floats:
        points = (each.point for each in settings if each.point is not None)
        return np.vstack([self._space.reference[:0], *points])

    def _for_rules(self, room: int) -> list[WantedRun]:
        """Tests one rule at a time, since tests that share a tight room can all fall short."""
        if self._rules is None:
            self._rules = self._new_rules()
        for rule in self._rules:
            is_afforded = room >= max(self._rule_cost / 2 - len(rule.runs), BAND.runs_a_point)
            if not rule.is_in_band and is_afforded and self._is_hopeful(rule):
                points = (
                    min(max(self._rule_cost / BAND.rounds, SMALLEST_ROUND), room)
                    // BAND.runs_a_point
                )
                table = draw_inside(self._space, [rule.box], int(points), self._rng)
                if len(table):
                    return [run for at in table for run in self._ask(rule, BAND.runs_a_point, at)]
        return []

    def _new_rules(self) -> list[_Subject]:
        space, rules = self._space, list[_Subject]()
        taken = [from_rule(space, rule) for region in self._earlier for rule in region.rules]
        for candidate in self._method.rules_around(self._points_of(self._found())):
            is_new = covered(space, candidate.box, taken) < 0.5
            if is_new and can_be_hit(space, self._precision, candidate.box, []):
                taken.append(candidate.box)
                rules.append(
                    _Subject(candidate.box, level=self._rule_level / 2 ** (len(rules) + 1))
                )
        return rules

    def _for_narrowing(self) -> list[WantedRun]:
        """Gives what is left to the settings with the fewest runs."""
        found = sorted(self._found(), key=lambda each: len(each.runs))[: BAND.most_racing]
        # Past this, an interval is a small part of the band, and a new search gains more.
        if not found or len(found[0].runs) > 32 * max(self._band.noise, BAND.usual_noise):
            return []
        return [run for each in found for run in self._ask(each, len(each.runs) // BAND.rounds)]

    def _ask(self, subject: _Subject, count: int, point: Floats | None = None) -> list[WantedRun]:
        key = repr(subject.box).encode()
        self._by_key[key], at = subject, subject.point if point is None else point
        assert at is not None
        points_played = len(subject.runs) // BAND.runs_a_point
        is_early = not subject.runs if point is None else 2 * points_played < SETTINGS.recorded_runs
        is_recorded = [is_early and turn < 2 for turn in range(count)]
        return [WantedRun(key, at, each) for each in is_recorded]

    def _region(self, subject: _Subject) -> Region:
        points = subject.points if subject.point is None else []
        measure = measured(self._scoring, self._band.span, subject.scores, points)
        if subject.point is None:
            region = self._builder.region([subject.box], measure)
        else:
            values = self._space.values(subject.point)
            region = Region(rules=[], share=0, parameters=values, **vars(measure))
        region.is_in_band, region.faults = True, sum(run.faulted for run in subject.runs)
        region.recordings = self._builder.examples(subject.runs)
        return region
