"""Has a Godot 4 game draw its levels and film a study's findings, once the search is over."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace

from uncheese.errors import GameUnusable, InvalidSetup
from uncheese.games.buttons import with_buttons
from uncheese.games.godot.launch import Launch, has_display, session
from uncheese.games.godot.preparing import prepared
from uncheese.games.wire import Wire
from uncheese.results import Coverage, Heat, LevelPicture, Pictures
from uncheese.runner.episode import Host
from uncheese.runs import ROOM, SCENE, Recording, Run, State
from uncheese.scenario import Scenario
from uncheese.search.plans import action_space_for
from uncheese.study.store import Store
from uncheese.study.study import Study

MOST_LEVELS = 12
FILMING_SECONDS = 60  # after which no further film is begun


def add_pictures(study: Study, tell: Callable[[str], None]) -> None:
    """Stores the pictures with the study. The caller holds its lock."""
    if study.spec.verb == "map" or study.spec.attached or not Launch.of(study.scenario):
        return
    scenario, pictures = prepared(study.scenario.asking(study.spec.verb)), Pictures()
    can_film = False
    # A display may be named and yet not work, and an outline needs none.
    for shown in [scenario.shown("film")] * has_display() + [scenario]:
        try:
            with session(shown) as game:
                pictures.levels = list(_levels(study, game))
                can_film = bool(game.hello.get("pictures"))
            break
        except GameUnusable as error:
            tell(f"The game did not draw its level{' in a window' * bool(shown.window)}. {error}")
    if can_film:
        pictures.films = list(_films(study, shown))
    with closing(Store(study.folder, writable=True)) as store, store.transaction():
        store.put(pictures=pictures)


def _levels(study: Study, game: Wire) -> Iterator[LevelPicture]:
    coverage = study.results.coverage
    if not game.hello.get("levels") or not coverage or len(coverage.axes) != 2:
        return
    space = action_space_for(study.spec.verb, study.scenario, study.info)
    setup = space.random_inputs(random.Random(0)).setup
    # A level that is laid out by chance is shown as its first finding met it.
    seed = next((finding.seed for finding in study.findings), 0)
    for room in coverage.rooms[:MOST_LEVELS]:
        scene = room.room.partition(" ")[2]
        with suppress(InvalidSetup):
            state = game.reset(seed, setup).state
            if scene and _room_of(state) != scene:
                state = game.reset(seed, setup | {SCENE: scene}).state
            request = {"op": "level", "visited": _box_around(room, coverage)}
            if _room_of(state) == scene and (level := game.ask(request, "level")["level"]):
                yield LevelPicture(scene=scene, **level)


def _room_of(state: State) -> object:
    return state.get(ROOM, state.get(SCENE, ""))


def _box_around(room: Heat, coverage: Coverage) -> list[float]:
    """Returns the lowest x and y of a room's places, and their width and height."""
    xs, ys, _ = zip(*room.places, strict=True)
    across, up = coverage.widths
    sizes = (max(xs) + 1 - min(xs)) * across, (max(ys) + 1 - min(ys)) * up
    return [min(xs) * across, min(ys) * up, *sizes]


def _films(study: Study, scenario: Scenario) -> Iterator[Recording]:
    deadline = time.monotonic() + FILMING_SECONDS
    for recording in (each for finding in study.findings for each in finding.recordings[:1]):
        if time.monotonic() > deadline:
            return
        with suppress(GameUnusable), session(scenario) as game:
            host = Host(scenario, with_buttons(game, scenario.game))
            # The film of a fall should end where the fall begins.
            run = Run(recording.inputs, recording.seed, record=True, follows_up=False)
            if film := host.play(run).recording:
                framed = (replace(each, state={}) for each in film.moments if each.frame)
                yield replace(film, moments=tuple(framed))
