"""Shapes on a Matplotlib figure, for the pictures that are saved as files."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from uncheese.report import words
from uncheese.report.drawing import Background, Drawing, Framing
from uncheese.view import Area, Line, Marker, Shape

# Text from a game is never read as a formula, and stays text in an SVG.
SETTINGS: dict[Any, Any] = {"text.parse_math": False, "svg.fonttype": "none", "font.size": 9}
POINTS_A_PIXEL = 0.75
SYMBOLS = {"circle": "o", "square": "s", "diamond": "d", "triangle": "^"}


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
