"""Shapes and pictures as compact JSON. What repeats is stored once, and named by its place."""

import base64
import io
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from uncheese.report import words
from uncheese.report.drawing import Background
from uncheese.view import Shape


class Packer:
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
        """Each as [style, x, y, x, y, ...]."""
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
    """As exact as a picture needs."""
    rounded = float(f"{number:.6g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded
