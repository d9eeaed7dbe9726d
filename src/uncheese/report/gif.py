"""A run as an animated GIF: the game's own frames, or else its drawing, or else its values."""

import base64
import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from uncheese.errors import UsageError, writing_to
from uncheese.report import images, words
from uncheese.report.drawing import Drawing, Film
from uncheese.report.terminal import what_led_to
from uncheese.report.words import ENDINGS
from uncheese.runs import Moment, Recording
from uncheese.scenario.fields import fields_of
from uncheese.view import Marker, Shape

MOST_PICTURES = 120
PICTURE_SECONDS = 0.1  # of things that glide, as in the page's player
UNTIMED_STEP_SECONDS, LAST_SECONDS, SHORTEST_SECONDS = 0.4, 2.0, 0.02
MOST_LINES, LONGEST_LINE = 20, 70

# Once each picture is drawn: its moment, and its seconds unless it is the last.
Shown = Iterator[tuple[Moment, float | None]]


def write_gif(run: Recording, drawing: Drawing, step_seconds: float | None, file: Path) -> None:
    if not run.moments:
        raise UsageError(
            "--gif: the game showed no state in this run, so there is nothing to draw."
        )
    framed = [moment for moment in run.moments if moment.frame]
    every = math.ceil(len(run.moments) / MOST_PICTURES)
    moments = framed or [*run.moments[:-1:every], run.moments[-1]]
    pace = step_seconds or UNTIMED_STEP_SECONDS / every
    seconds = [gap * pace for gap in np.diff([moment.step for moment in moments])]
    film = None if framed else drawing.film(moments)

    pictures, durations = [], []
    with rc_context(images.MATPLOTLIB_SETTINGS):
        figure = Figure((6.4, 5))
        axes = figure.add_axes((0.02, 0.02, 0.96, 0.88))
        if film:
            shown = _draw_film(axes, drawing, film, moments, seconds)
        else:
            shown = _draw_stills(axes, moments, seconds)
        for moment, duration in shown:
            ending = ENDINGS[run.ending] if duration is None else ""
            title = f"Step {moment.step}: {what_led_to(moment):.{LONGEST_LINE}}\n{ending}"
            figure.suptitle(words.printable(title))
            buffer = io.BytesIO()
            figure.savefig(buffer, format="png", dpi=100, pil_kwargs={"compress_level": 1})
            pictures.append(Image.open(buffer).convert("RGB"))
            durations.append(round(1000 * max(duration or LAST_SECONDS, SHORTEST_SECONDS)))
    with writing_to(file):
        first, *rest = pictures
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _draw_stills(axes: Axes, moments: Sequence[Moment], seconds: list[float]) -> Shown:
    for moment, duration in zip(moments, [*seconds, None], strict=True):
        axes.clear()
        axes.set_axis_off()
        if moment.frame:
            image = Image.open(io.BytesIO(base64.b64decode(moment.frame)))
            axes.imshow(image.convert("RGB"), interpolation="nearest")
        else:
            fields = islice(fields_of(moment.state).items(), MOST_LINES)
            lines = (f"{name} = {words.value(value)}"[:LONGEST_LINE] for name, value in fields)
            axes.text(0.03, 0.97, words.printable("\n".join(lines)), va="top", fontsize=11)
        yield moment, duration


def _draw_film(
    axes: Axes, drawing: Drawing, film: Film, moments: Sequence[Moment], seconds: list[float]
) -> Shown:
    if film.level is not None:
        images.draw_background(axes, drawing.levels[film.level])
    images.set_stage(axes, drawing, film.framings[0])
    ground = set(axes.get_children())

    def draw(index: int, now: list[Shape]) -> None:
        for artist in set(axes.get_children()) - ground:
            artist.remove()
        so_far = replace(film, scenes=[*film.scenes[: index + 1], now])
        images.draw_shapes(axes, [*so_far.trails(), *now])

    for index, (scene, following) in enumerate(pairwise(film.scenes)):
        ways = [len(shape.points) - 1 for shape in following if isinstance(shape, Marker)]
        duration = max([seconds[index], *(way * PICTURE_SECONDS for way in ways)])
        count = min(math.ceil(duration / PICTURE_SECONDS), MOST_PICTURES // len(moments)) or 1
        for part in range(count):
            draw(index, _between(scene, following, part / count))
            yield moments[index + (part > 0)], duration / count
    draw(len(moments) - 2, film.scenes[-1])
    yield moments[-1], None


def _between(scene: list[Shape], following: list[Shape], share: float) -> list[Shape]:
    """Returns a scene in which each marker has come this share of its way to the next."""
    shapes = []
    for place, shape in enumerate(scene):
        if isinstance(shape, Marker):
            glides = len(scene) == len(following) and isinstance(following[place], Marker)
            way = np.array([shape.points[-1], *(following[place].points if glides else ())])
            reached = share * (len(way) - 1)
            places = [*range(int(reached) + 1), reached]
            xs, ys = (np.interp(places, range(len(way)), axis) for axis in way.T)
            shape = replace(shape, points=list(zip(xs, ys, strict=True)))
        shapes.append(shape)
    return shapes
