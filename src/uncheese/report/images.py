"""Draws with Matplotlib: a game's shapes, and a map as a PNG or SVG file."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from uncheese.errors import UsageError, writing_to
from uncheese.report import maps, summary, words
from uncheese.report.drawing import Background, Drawing, Framing
from uncheese.report.map_figure import Dot, MapFigure
from uncheese.stats.arrays import Floats
from uncheese.study.study import Study
from uncheese.view import SWEET, Area, Line, Marker, Point, Shape

# Text from a game is never read as a formula, and stays text in an SVG.
MATPLOTLIB_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "font.size": 9,
}
POINTS_A_PIXEL = 0.75
SYMBOLS = {"circle": "o", "square": "s", "diamond": "d", "triangle": "^"}
CAPTION_WIDTH, CAPTION_LINES = 54, 30
FEW_STEPS = 40
CELLS = (120, 90)  # for the runs
PAINT_CELLS = 70
MOST_TICKS = {"x": 8, "y": 30}


def set_stage(axes: Axes, drawing: Drawing, framing: Framing) -> None:
    if drawing.background:
        draw_background(axes, drawing.background)
    draw_shapes(axes, drawing.ground())
    frame(axes, framing)
    axes.set_axis_off()


def frame(axes: Axes, framing: Framing) -> None:
    axes.set(xlim=framing.extent[:2], ylim=framing.extent[2:], box_aspect=1 / framing.aspect)


def draw_background(axes: Axes, background: Background) -> None:
    axes.imshow(background.image, extent=background.framing.extent, aspect="auto")


def draw_shapes(axes: Axes, shapes: Iterable[Shape], **style: Any) -> None:
    for shape in shapes:
        xs, ys = zip(*shape.points, strict=True)
        own: dict[str, Any] = {"color": shape.colour, "label": words.printable(shape.label)}
        own |= {"zorder": 2, "linewidth": getattr(shape, "width", 0) * POINTS_A_PIXEL} | style
        match shape:
            case Area():
                axes.fill(xs, ys, **own)
            case Marker(symbol=symbol, size=size):
                across = (size + 2) * POINTS_A_PIXEL
                axes.plot(xs[-1], ys[-1], SYMBOLS[symbol], ms=across, mec="white", **own)
            case Line(arrow=arrow):
                axes.plot(xs, ys, **own)
                if arrow and len(xs) > 1:
                    head = {"arrowstyle": "-|>", "color": shape.colour, "shrinkA": 0, "shrinkB": 0}
                    axes.annotate("", shape.points[-1], shape.points[-2], arrowprops=head)


def add_legend(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    if by_label := dict(zip(labels, handles, strict=True)):
        handles, labels = list(by_label.values()), list(by_label)
        figure.legend(handles, labels, loc="outside lower center", ncols=6, frameon=False)


DOT_STYLES: dict[Dot, dict[str, Any]] = {
    Dot.HIT: {"marker": "o", "color": "#1d5fbf", "markeredgewidth": 0, "markersize": 3},
    Dot.MISS: {"marker": "x", "color": "#7f1d1d", "markeredgewidth": 0.5, "markersize": 2.5},
    Dot.NO_RESULT: {"marker": "s", "color": "#6b21a8", "fillstyle": "none", "markersize": 2.5},
}


def write_map_image(study: Study, file: Path, axis_names: list[str] | None = None) -> None:
    """Saves a map as a picture, in the game's own view unless axes are named."""
    drawing = Drawing(study.scenario, is_trusted=study.is_trusted)
    shown = MapFigure(study, drawing)
    columns = shown.axes_named(axis_names) if axis_names else shown.view_axes or shown.best_axes()
    if not columns:
        raise UsageError("--export: this map has no number and no single choice to draw along.")
    with rc_context(MATPLOTLIB_SETTINGS):
        figure = Figure((11, 6), layout="constrained")
        axes, margin = figure.subplots(1, 2, width_ratios=(2, 1))
        scales: Sequence[Point] = [(1, 0), (1, 0)]
        if shown.framing and shown.view_axes and not axis_names:
            set_stage(axes, drawing, shown.framing)
            scales, spots = shown.view_scales, np.reshape(np.array(shown.places), (-1, 2))
            draw_shapes(axes, shown.arrows(), zorder=4)
        else:
            spots = _set_chart(axes, shown, columns)
            if drawing.background and columns == shown.level_axes:
                draw_background(axes, drawing.background)
                frame(axes, drawing.background.framing)
        _draw_paint(axes, shown, columns, scales)
        _draw_runs(axes, shown, spots)
        title = f"{summary.question(study)}\n{summary.headline(study)}".replace("`", '"')
        figure.suptitle(words.printable(title), x=0.01, ha="left", fontsize=11, wrap=True)
        margin.set_axis_off()
        margin.text(0, 1, _caption(study), va="top", fontsize=8, in_layout=False)
        add_legend(figure, axes)
        with writing_to(file):
            figure.savefig(file, dpi=150)


def _set_chart(axes: Axes, shown: MapFigure, columns: list[int]) -> Floats:
    """Labels a chart's axes.

    Returns where each run lies. With one parameter, runs are spread up the chart.
    """
    spots = np.random.default_rng(0).random((len(shown.table), 2))
    axes.set(ylim=(0, 1))
    axes.yaxis.set_visible(len(columns) > 1)
    for place, (name, index) in enumerate(zip("xy", columns, strict=False)):
        column = shown.space.columns[index]
        step = column.step or 0
        spread = 0.8 * step if (column.count or 0) < FEW_STEPS else 0
        spots[:, place] = shown.table[:, index] + spread * (spots[:, place] - 0.5)
        settings = {
            "label": words.printable(column.name),
            "lim": (column.low - step / 2, column.high + step / 2),
        }
        if column.choices:
            ticks = range(0, len(column.choices), math.ceil(len(column.choices) / MOST_TICKS[name]))
            labels = [words.printable(words.value(column.choices[tick])) for tick in ticks]
            settings |= {"ticks": ticks, "ticklabels": labels}
        axes.set(**{name + key: value for key, value in settings.items()})
    return spots


def _draw_paint(axes: Axes, shown: MapFigure, columns: list[int], scales: Sequence[Point]) -> None:
    """Shades each cell by how much of the other parameters' range the regions hold for."""
    if not shown.study.regions:
        return
    edges, shares = shown.shares(columns, PAINT_CELLS)
    xs, ys = (
        slope * own + offset
        for own, (slope, offset) in zip([*edges, np.arange(2)], scales, strict=False)
    )
    shades = LinearSegmentedColormap.from_list("", [f"{SWEET}00", f"{SWEET}e6"])
    shares = shares.reshape(len(xs) - 1, -1).T
    axes.pcolormesh(xs, ys, shares, cmap=shades, vmin=0, vmax=1, zorder=2.5, rasterized=True)
    axes.fill([], [], color=SWEET, label=f"{shown.verdict} (paler: for less of the rest)")


def _draw_runs(axes: Axes, shown: MapFigure, spots: Floats) -> None:
    # One run for each small cell, so that the mix of marks shows the rate where runs crowd.
    cells = np.floor(axes.transLimits.transform(spots) * CELLS)
    _, kept = np.unique(cells, axis=0, return_index=True)
    for dot, name in reversed(shown.dot_names.items()):
        xs, ys = spots[kept[shown.dots[kept] == dot]].T
        axes.plot(xs, ys, linestyle="", label=name, zorder=3, **DOT_STYLES[dot])


def _caption(study: Study) -> str:
    lines = []
    for number, region in enumerate(study.regions, 1):
        further = [line for _, line in maps.further_rules(region)]
        for text in [f"{number}. {maps.first_sentence(region)}", maps.whole_rate(region), *further]:
            lines += textwrap.wrap(words.printable(text), CAPTION_WIDTH, subsequent_indent="    ")
        lines.append("")
    if len(lines) > CAPTION_LINES:
        lines[CAPTION_LINES - 1 :] = ["... The report has the rest."]
    return "\n".join(lines)
