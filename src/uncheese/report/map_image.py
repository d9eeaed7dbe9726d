"""A map as a PNG or SVG file, with its rules written beside it."""

import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from uncheese.errors import writing_to
from uncheese.map.arrays import Floats
from uncheese.report import figures, summary, words
from uncheese.report.atlas import MOST_SAMPLES, Atlas, Mark, Patch
from uncheese.report.drawing import Drawing
from uncheese.study.stored import Study
from uncheese.view import INK, SWEET, Area, Shape, rectangle

MARK_STYLES: dict[Mark, dict[str, Any]] = {
    Mark.HIT: {"marker": "o", "color": "#1d5fbf", "markeredgewidth": 0, "markersize": 3},
    Mark.MISS: {"marker": "x", "color": "#8b95a1", "markeredgewidth": 0.4, "markersize": 2.5},
    Mark.NO_RESULT: {"marker": "s", "color": "#c2410c", "fillstyle": "none", "markersize": 2.5},
}
CAPTION_WIDTH, CAPTION_LINES = 54, 30
FEW_STEPS = 40
CELLS = (120, 90)


def write_map_image(study: Study, file: Path, axis_names: list[str] | None = None) -> None:
    """In the game's own view if it has one, unless axes are named."""
    drawing = Drawing(study.scenario)
    atlas = Atlas(study, drawing, list(study.samples(MOST_SAMPLES)))
    with rc_context(figures.SETTINGS):
        figure = Figure((11, 6), layout="constrained")
        axes, margin = figure.subplots(1, 2, width_ratios=(2, 1))
        if atlas.framing and not axis_names:
            figures.set_stage(axes, drawing, atlas.framing)
            spots = np.array([place or (np.nan, np.nan) for place in atlas.places]).reshape(-1, 2)
            _draw_map(axes, atlas, spots, [patch.shapes for patch in atlas.patches])
            for region in study.regions[:1]:
                figures.draw_shapes(axes, atlas.arrows(region))
        else:
            columns = atlas.axes_named(axis_names) if axis_names else atlas.best_axes()
            spots = _set_chart(axes, atlas, columns)
            if drawing.background and columns == atlas.level_axes:
                figures.draw_background(axes, drawing.background)
                figures.frame(axes, drawing.background.framing)
            _draw_map(axes, atlas, spots, [_boxes(patch, columns) for patch in atlas.patches])
        title = f"{summary.question(study)}\n{summary.headline(study)}".replace("`", '"')
        figure.suptitle(words.printable(title), x=0.01, ha="left", fontsize=11, wrap=True)
        margin.set_axis_off()
        margin.text(0, 1, _caption(study), va="top", fontsize=8, in_layout=False)
        figures.add_legend(figure, axes)
        with writing_to(file):
            figure.savefig(file, dpi=150)


def _set_chart(axes: Axes, atlas: Atlas, columns: list[int]) -> Floats:
    """Returns where each run lies. With one parameter, runs are spread up the chart."""
    spots = np.random.default_rng(0).random((len(atlas.table), 2))
    axes.set(ylim=(0, 1))
    axes.yaxis.set_visible(len(columns) > 1)
    for place, (name, index) in enumerate(zip("xy", columns, strict=False)):
        column = atlas.space.columns[index]
        step = column.step or 0
        spread = 0.8 * step if (column.count or 0) < FEW_STEPS else 0
        spots[:, place] = atlas.table[:, index] + spread * (spots[:, place] - 0.5)
        settings = {
            "label": words.printable(column.name),
            "lim": (column.low - step / 2, column.high + step / 2),
        }
        if column.choices:
            labels = [words.printable(words.value(choice)) for choice in column.choices]
            settings |= {"ticks": range(len(labels)), "ticklabels": labels}
        axes.set(**{name + key: value for key, value in settings.items()})
    return spots


def _boxes(patch: Patch, columns: list[int]) -> list[Shape]:
    across = patch.spans[columns[0]]
    up = patch.spans[columns[1]] if len(columns) > 1 else [(0, 1)]
    return [Area(rectangle(xs, ys), label="sweet spot") for xs in across for ys in up]


def _draw_map(axes: Axes, atlas: Atlas, spots: Floats, outlines: list[list[Shape]]) -> None:
    drawn = [pair for pair in zip(atlas.patches, outlines, strict=True) if pair[1]]
    for patch, shapes in drawn:
        if not patch.is_lead:
            figures.draw_shapes(axes, shapes, alpha=0.4)
    # One run for each small cell, so that the mix of marks shows the rate where runs crowd.
    cells = np.floor(axes.transLimits.transform(spots) * CELLS)
    _, shown = np.unique(np.nan_to_num(cells, nan=-1), axis=0, return_index=True)
    for mark, name in reversed(atlas.mark_names.items()):
        xs, ys = spots[shown[atlas.marks[shown] == mark]].T
        axes.plot(xs, ys, linestyle="", label=name, **MARK_STYLES[mark])
    numbered = set()
    for patch, shapes in drawn:
        label, dashes = ("lead", "--") if patch.is_lead else ("", "-")
        areas = [replace(each, colour=INK, label=label) for each in shapes if type(each) is Area]
        figures.draw_shapes(axes, areas, fill=False, linewidth=0.9, linestyle=dashes)
        if not patch.is_lead and patch.region not in numbered:
            numbered.add(patch.region)
            badge = {"boxstyle": "circle", "facecolor": SWEET, "edgecolor": INK}
            corner = min(shapes[0].points)
            axes.text(*corner, str(patch.region + 1), ha="center", va="center", bbox=badge)


def _caption(study: Study) -> str:
    lines = []
    for number, region in enumerate(study.regions, 1):
        for text in [f"{number}. {words.rate(region)}", *words.rules(region)]:
            lines += textwrap.wrap(words.printable(text), CAPTION_WIDTH, subsequent_indent="    ")
        lines.append("")
    if len(lines) > CAPTION_LINES:
        lines[CAPTION_LINES - 1 :] = ["... The report has the rest."]
    return "\n".join(lines)
