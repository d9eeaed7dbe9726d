"""The [report] table."""

from typing import Self

from pydantic import Field, model_validator

from uncheese.scenario.formulas import Code, ExpressionText
from uncheese.scenario.section import Section


class Report(Section):
    """How the report draws this game."""

    view: Code | None = Field(default=None, description="A View, as file.py:Class or module:Class.")
    paths: dict[str, tuple[ExpressionText, ExpressionText]] = Field(
        default={}, description="For each thing to follow in a replay, its x and y in the state."
    )
    background: str | None = Field(default=None, description="A picture of the level.")
    extent: dict[str, tuple[float, float]] = Field(
        default={}, description="Two names: one's [left, right], then the other's [bottom, top]."
    )

    @model_validator(mode="after")
    def _check_drawing(self) -> Self:
        if self.view and self.paths:
            raise ValueError("a view draws its own paths. Give `view` or `paths`, not both.")
        is_whole = len(self.extent) == 2 and all(a != b for a, b in self.extent.values())
        if (self.extent or self.background) and not is_whole:
            raise ValueError(
                "extent needs two names, each with its values at the picture's edges, as in "
                "extent = { x = [0, 640], y = [360, 0] } for left, right, bottom and top."
            )
        return self
