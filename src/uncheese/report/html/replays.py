"""Recordings as the page's player reads them, within a limit on their bytes."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

from uncheese.report import goals, story, words
from uncheese.report.drawing import Drawing
from uncheese.report.html.packing import Packer
from uncheese.results import Finding, Nearest, Region
from uncheese.runs import ERROR, ESCAPE, GOAL, Ending, Moment, Recording, State, Values
from uncheese.scenario.fields import fields_of
from uncheese.study.study import Study

MOST_BYTES = 5_000_000
MOST_MOMENTS, FEWEST_MOMENTS = 500, 120
MOST_VALUES = 40_000  # moments times fields, in one replay
MOST_FIELDS = 400
LONGEST_LIST = 4000  # characters; a longer one is a picture or the like
LONGEST_TEXT = 200
FEATURED_FIELDS = 6
MOST_CAPTIONED = 12  # parameters

Subject = Finding | Region | Nearest


class Replays:
    """The recordings that a page can play."""

    def __init__(self, study: Study, drawing: Drawing, packer: Packer) -> None:
        self.packed: list[list[dict[str, Any]]] = []
        self._study, self._drawing, self._packer = study, drawing, packer
        self._places: dict[int, int] = {}
        self._bytes = 0
        self._goal_text = " ".join(study.scenario.state_formulas().values())

    def add(self, subject: Subject) -> None:
        """Packs a subject's recordings, while there is room."""
        recordings = [each for each in subject.recordings if each.moments]
        if recordings and self._bytes + self._packer.frame_bytes < MOST_BYTES:
            self._places[id(subject)] = len(self.packed)
            self.packed.append([self._pack(each, subject) for each in recordings])
            self._bytes += len(json.dumps(self.packed[-1]))

    def place_of(self, subject: Subject) -> int | None:
        return self._places.get(id(subject))

    def _pack(self, recording: Recording, subject: Subject) -> dict[str, Any]:
        is_a_policy = bool(recording.inputs.policy)
        moments = self._with_frames(recording)
        scenario = self._study.scenario
        ending = words.ending(recording.ending, scenario)
        if isinstance(subject, Finding) and subject.kind == ERROR:  # after which a run goes on
            moments = [each for each in moments if each.step <= subject.inputs.steps]
            ending = "The game logged the error."
        moments = _thinned(_with_next_moves(moments) if is_a_policy else moments)
        film, levels = self._drawing.film(moments), self._drawing.levels
        point = recording.inputs.parameters if isinstance(subject, Region) else {}
        shown = {name: words.rough(point[name]) for name in list(point)[:MOST_CAPTIONED]}
        ending = f"{ending} {goals.parts_that_held(recording, scenario)}".rstrip()
        rules = enumerate(words.policy(recording.inputs))
        fired = {place: _shown(f"by rule {place + 1}: {text}") for place, text in rules}
        return {
            "label": self._label(recording, subject),
            "caption": words.printable(words.values(shown | {"seed": recording.seed})),
            "ending": words.printable(ending.replace("`", "")),
            "stepSeconds": self._study.info.step_seconds,
            "steps": [moment.step for moment in moments],
            "actions": _changes(
                _shown("next: " * is_a_policy + words.move(m.move)) if m.move else ""
                for m in moments
            ),
            "mark": _mark_in(moments, subject),
            "fired": _changes(moment.rule for moment in moments),
            "rules": _changes("" if m.rule is None else fired[m.rule] for m in moments),
            "frames": [
                [index, self._packer.frame(moment.frame)]
                for index, moment in enumerate(moments)
                if moment.frame
            ],
            "fields": self._fields(moments, has_film=film is not None),
            "level": film and film.level is not None and list(levels).index(film.level),
            "scenes": film and [self._packer.shapes(scene) for scene in film.scenes],
            "framings": film and [asdict(framing) for framing in film.framings],
        }

    def _with_frames(self, recording: Recording) -> Sequence[Moment]:
        """Returns a recording's moments, with the frames of its film if the game has made one."""
        for film in self._study.pictures.films:
            if (film.inputs, film.seed) == (recording.inputs, recording.seed):
                frames = {moment.step: moment.frame for moment in film.moments}
                return [replace(each, frame=frames.get(each.step)) for each in recording.moments]
        return recording.moments

    def _label(self, recording: Recording, subject: Subject) -> str:
        if isinstance(subject, Nearest):
            return "The nearest run"
        if isinstance(subject, Region) and self._study.scenario.map.metric:
            return "A run" if recording is subject.recordings[0] else "Another run"
        if isinstance(subject, Finding) and subject.evidence == "once":
            return f"The {words.title(subject)}"
        if isinstance(subject, Finding) and subject.evidence == "mean":
            return "This strategy" if recording is subject.recordings[0] else "Normal play"
        is_success = recording.ending is Ending.GOAL
        if isinstance(subject, Finding) and subject.oracle != GOAL:
            is_success = recording is subject.recordings[0]
        is_further = not any(recording is each for each in subject.recordings[:2])
        return f"{'Another' if is_further else 'A'} {'success' if is_success else 'failure'}"

    def _fields(self, moments: Sequence[Moment], *, has_film: bool) -> list[dict[str, Any]]:
        """Packs the fields: first those that the goal reads, and constants last."""
        rows = [_flat(moment.state) for moment in moments]
        names = list(dict.fromkeys(name for row in rows for name in row))
        series = {name: _changes(row.get(name) for row in rows) for name in names}
        read = _names_in(self._goal_text)
        moving = {name for name in names if len(series[name]) > 1}
        names.sort(key=lambda name: (name not in read, name not in moving, "[" in name))
        # Lists that a view draws are mostly positions, which say more there than as numbers.
        telling = [name for name in names if name in read or not (has_film and "[" in name)]
        featured = [name for name in telling if name in moving or name in read] or telling
        return [
            {
                "name": words.printable(name),
                "changes": [[index, _shown(value)] for index, value in series[name]],
                "featured": name in featured[:FEATURED_FIELDS],
            }
            for name in names[:MOST_FIELDS]
        ]


def _with_next_moves(moments: Sequence[Moment]) -> list[Moment]:
    """Puts each move beside the state that its rule read, and not the one that it led to."""
    nothing = Moment(-1, None, {})
    after = (b if b.step == a.step + 1 else nothing for a, b in pairwise([*moments, nothing]))
    return [replace(a, move=b.move, rule=b.rule) for a, b in zip(moments, after, strict=True)]


def _mark_in(moments: Sequence[Moment], subject: Subject) -> int | None:
    """Returns the place of the moment at which an escape or a long finding begins to go wrong."""
    if not isinstance(subject, Finding) or not (story.is_long(subject) or subject.kind == ESCAPE):
        return None
    step = subject.inputs.steps - (subject.site.steps_after if subject.site else 1)
    return max(sum(each.step <= step for each in moments) - 1, 0)


def _thinned(moments: Sequence[Moment]) -> list[Moment]:
    """Thins moments by a power of two, as the recorder spaces its frames, and keeps the last."""
    most = MOST_VALUES // max(len(_flat(moments[-1].state)), 1)
    stride = 1
    while len(moments) > stride * min(max(most, FEWEST_MOMENTS), MOST_MOMENTS):
        stride *= 2
    return [*moments[:-1:stride], moments[-1]]


def _flat(state: State) -> Values:
    return fields_of(_without_long_lists(state))


def _without_long_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_long_lists(item) for key, item in value.items()}
    is_long = isinstance(value, list) and len(json.dumps(value)) > LONGEST_LIST
    return f"a list of {len(value):,}" if is_long else value


def _changes(values: Iterable[Any]) -> list[list[Any]]:
    """Returns [moment, value] wherever the value differs from the one before."""
    changes: list[list[Any]] = []
    for index, value in enumerate(values):
        if not changes or value != changes[-1][1]:
            changes.append([index, value])
    return changes


def _shown(value: Any) -> Any:
    """Returns a number that JavaScript can hold, or else text."""
    if isinstance(value, float) and math.isfinite(value):
        return float(f"{value:.7g}")
    if value is None or (isinstance(value, int) and abs(value) < 2**53):
        return value
    return words.printable(words.value(value))[:LONGEST_TEXT]


def _names_in(formulas: str) -> set[str]:
    """Returns the fields that formulas name. A slice such as ram[57:67] stands for its items."""
    names = set(re.findall(r"[\w.]+(?:\[\d+\])*", formulas))
    for name, start, end in re.findall(r"([\w.]+)\[(\d*):(\d{1,4})\]", formulas):
        names.update(f"{name}[{index}]" for index in range(int(start or 0), int(end)))
    return names
