"""Shapes, pictures and maps as compact JSON for the page's scripts."""

import base64
import io
import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from uncheese.map.space import Column
from uncheese.report import words
from uncheese.report.drawing import Background
from uncheese.report.map_figure import MapFigure, Patch
from uncheese.study.study import Study
from uncheese.view import Shape

DIGITS_OF_A_WIDTH = 4


class Packer:
    """Packs shapes and pictures. What repeats is stored once, and named by its place."""

    def __init__(self) -> None:
        self._styles: dict[tuple[tuple[str, Any], ...], int] = {}
        self._frames: dict[str, int] = {}
        self.frame_bytes = 0

    @property
    def styles(self) -> list[dict[str, Any]]:
        return [dict(style) for style in self._styles]

    @property
    def frames(self) -> list[str]:
        return list(self._frames)

    def shapes(self, shapes: Iterable[Shape]) -> list[list[float]]:
        """Packs each shape as [style, x, y, x, y, ...]."""
        return [
            [self._style(shape), *(short(number) for point in shape.points for number in point)]
            for shape in shapes
        ]

    def frame(self, png: str) -> int:
        self.frame_bytes += 0 if png in self._frames else len(png)
        return self._frames.setdefault(png, len(self._frames))

    def background(self, background: Background | None) -> dict[str, Any] | None:
        if background is None:
            return None
        file = io.BytesIO()
        background.image.save(file, "WEBP", quality=85, method=0)
        url = f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
        return {"url": url, **asdict(background.framing)}

    def _style(self, shape: Shape) -> int:
        style = vars(shape) | {"kind": type(shape).__name__, "label": words.printable(shape.label)}
        del style["points"]
        style |= {name: float(style[name]) for name in ("size", "width") if name in style}
        return self._styles.setdefault(tuple(style.items()), len(self._styles))


def short(number: float) -> float:
    """Rounds a number to what a picture needs."""
    rounded = float(f"{number:.6g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded


def map_data(study: Study, map_figure: MapFigure, packer: Packer) -> dict[str, Any]:
    columns = zip(map_figure.space.columns, map_figure.table.T.tolist(), strict=True)
    view = map_figure.framing and {
        "framing": asdict(map_figure.framing),
        "places": [place and [short(place[0]), short(place[1])] for place in map_figure.places],
        "arrows": [packer.shapes(map_figure.arrows(region)) for region in study.regions],
    }
    return {
        "columns": [_column(column, values) for column, values in columns],
        "marks": map_figure.dots.tolist(),
        "markNames": list(map_figure.dot_names.items()),
        "rules": [_rule(patch, packer) for patch in map_figure.patches],
        "axes": map_figure.best_axes(),
        "levelAxes": map_figure.level_axes,
        "view": view,
    }


def _column(column: Column, values: list[float]) -> dict[str, Any]:
    digits = DIGITS_OF_A_WIDTH - math.ceil(math.log10(column.width))
    labels = [words.printable(words.value(choice)) for choice in column.choices or ()]
    return asdict(column) | {
        "name": words.printable(column.name),
        "choices": labels or None,
        "values": values if column.step else [round(value, digits) for value in values],
    }


def _rule(patch: Patch, packer: Packer) -> dict[str, Any]:
    return {
        "region": patch.region,
        "isLead": patch.is_lead,
        "narrowed": [*patch.box.bounded, *dict(patch.box.choices)],
        "spans": patch.spans,
        "shapes": packer.shapes(patch.shapes),
    }
