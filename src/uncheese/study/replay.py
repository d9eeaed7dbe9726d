"""Plays a finding on the live game again, and sets it against the run that was recorded."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from uncheese.errors import UsageError
from uncheese.games.godot.launch import Launch, has_display, require_display
from uncheese.map.boxes import draw_inside, from_rule
from uncheese.map.space import Space
from uncheese.results import Finding, Region
from uncheese.runner.pool import Pool, result_of
from uncheese.runs import ERROR, SEED_COUNT, Ending, Inputs, Move, Outcome, Recording, Run
from uncheese.scenario import Scenario
from uncheese.scenario.fields import fields_of
from uncheese.scenario.sections import BridgedGame, GymnasiumGame
from uncheese.signatures import could_be
from uncheese.study.finding_files import FindingFile, file_name, read_finding_file
from uncheese.study.store import STORE_NAME
from uncheese.study.study import Study

WATCHED_STEP_SECONDS = 0.1  # for a game that does not say how long its steps are
ABSENT = "absent"


@dataclass(frozen=True)
class Departure:
    """The first place at which a replay differs from its recording."""

    step: int
    field: str | None  # None if the states agree, but the runs end differently
    recorded: Any
    now: Any
    agreed_at: int | None  # the last step compared before it: long runs keep only some


@dataclass(frozen=True)
class Replay:
    """A finding as it played just now, beside its recording."""

    subject: Finding | Region
    scenario: Scenario
    step_seconds: float | None
    outcome: Outcome
    live: Recording
    recorded: Recording | None  # on the same seed
    study: Study | None = None  # if the file lies in one

    @property
    def has_missed(self) -> bool:
        """Whether its subject is a fault that this run did not have."""
        if not isinstance(self.subject, Finding) or self.subject.fault is None:
            return False
        return not any(could_be(self.subject, hit) for hit in self.outcome.hits)

    @property
    def departure(self) -> Departure | None:
        departure = first_departure(self.recorded, self.live) if self.recorded else None
        # An error does not end a run, so the recorded one may have gone on past the inputs.
        is_an_error = isinstance(self.subject, Finding) and self.subject.oracle == ERROR
        is_only_shorter = departure and not departure.field and self.live.ending is Ending.TRUNCATED
        return None if is_an_error and is_only_shorter else departure


def replay(
    path: Path,
    *,
    seed: int | None = None,
    watch: bool = False,
    film: bool = False,
    invite: Callable[[str], None] | None = None,
) -> Replay:
    """Plays a finding file once. With `invite`, it waits for a game that the user starts.

    With `film`, a game that draws only in a window gets one, if there is a display.
    """
    if seed is not None and not 0 <= seed < SEED_COUNT:
        raise UsageError(f"--seed must be a whole number from 0 to 2^31 - 1, not {seed}.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name one of the files in a study's findings folder.")
    file = read_finding_file(path)
    home = path.resolve().parent.parent
    study = Study(home) if (home / STORE_NAME).is_file() else None
    scenario = file.load_scenario()
    if invite and not isinstance(scenario.game, BridgedGame):
        raise UsageError(
            "--attach needs a `command` or `godot` game, which connects through a bridge."
        )
    inputs, seed, recorded = _choose_run(file, scenario, seed, _recordings(file, study))

    # A Gymnasium window keeps its own pace.
    has_own_pace = isinstance(scenario.game, GymnasiumGame)
    if watch and not invite and Launch.of(scenario):
        require_display("--watch")
    shown = scenario.shown("film" if film and has_display() else None)
    with closing(Pool(_with_window(scenario) if watch else shown, 1, invite)) as pool:
        step_seconds = result_of(pool.start()).step_seconds
        pace = (step_seconds or WATCHED_STEP_SECONDS) if watch and not has_own_pace else 0
        run = Run(inputs, seed, record=True, new_process=True, pace=pace)
        outcome = result_of(pool.submit(run))
        live = outcome.recording
        if live is None and outcome.steps and not invite:  # the states died with the process
            before = inputs.as_script(_first_steps(outcome.played, outcome.steps - 1))
            live = result_of(pool.submit(Run(before, seed, record=True))).recording
    live = Recording(inputs, seed, outcome.ending, live.moments if live else ())
    return Replay(file.subject, scenario, step_seconds, outcome, live, recorded, study)


def first_departure(recorded: Recording, live: Recording) -> Departure | None:
    states = {moment.step: moment.state for moment in recorded.moments}
    agreed_at = None
    for moment in (each for each in live.moments if each.step in states):
        then, now = fields_of(states[moment.step]), fields_of(moment.state)
        for name in then | now:
            values = then.get(name, ABSENT), now.get(name, ABSENT)
            if not _is_same(*values):
                return Departure(moment.step, name, *values, agreed_at)
        agreed_at = moment.step
    lengths = {each.moments[-1].step if each.moments else 0 for each in (recorded, live)}
    if recorded.ending is live.ending and len(lengths) == 1:
        return None
    return Departure(min(lengths), None, recorded.ending, live.ending, agreed_at)


def _is_same(then: Any, now: Any) -> bool:
    """Whether a value is as it was recorded.

    The store may give back a number that is not finite as null.
    """
    if isinstance(now, float) and not np.isfinite(now):
        return then is None or repr(then) == repr(now)
    return bool(then == now)


def _choose_run(
    file: FindingFile, scenario: Scenario, seed: int | None, recordings: list[Recording]
) -> tuple[Inputs, int, Recording | None]:
    subject = file.subject
    if seed is None:
        own = subject.seed if isinstance(subject, Finding) else 0
        seed = recordings[0].seed if recordings else own
    recorded = next((each for each in recordings if each.seed == seed), None)
    if isinstance(subject, Finding):
        return file.inputs(scenario), seed, recorded
    space = Space(scenario)
    if recorded or not subject.rules:
        point = space.table([recorded.inputs.parameters if recorded else subject.parameters])
    else:
        boxes = [from_rule(space, rule) for rule in subject.rules]
        point = draw_inside(space, boxes, 1, np.random.default_rng(seed))
    if not len(point):
        raise UsageError(f"{file.path}: today's scenario allows no point inside this region.")
    return scenario.scripted(space.values(point[0])), seed, recorded


def _recordings(file: FindingFile, study: Study | None) -> list[Recording]:
    """Returns a file's recordings, or its study's if it lies there unedited."""
    if file.subject.recordings or study is None:
        return file.subject.recordings
    name = file_name(file.subject)
    subjects: list[Finding | Region] = [*study.findings, *study.routes, *study.regions]
    subjects += study.results.recommended
    return next((each.recordings for each in subjects if file_name(each) == name), [])


def _with_window(scenario: Scenario) -> Scenario:
    game = scenario.game
    if not isinstance(game, GymnasiumGame):
        return scenario.shown("watch")
    shown = game.model_copy(update={"options": game.options | {"render_mode": "human"}})
    return scenario.model_copy(update={"game": shown})


def _first_steps(moves: tuple[Move, ...], steps: int) -> tuple[Move, ...]:
    kept = []
    for move in moves:
        if steps > 0:
            kept.append(replace(move, hold=min(move.hold, steps)))
        steps -= move.hold
    return tuple(kept)
