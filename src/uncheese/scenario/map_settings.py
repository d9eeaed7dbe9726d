"""The [map] table."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from uncheese.scenario.formulas import ExpressionText, Formula
from uncheese.scenario.paper_map_settings import PaperMap
from uncheese.scenario.script import Line
from uncheese.scenario.section import Section


class Map(Section):
    script: list[Line] = Field(default=[], description="Played after the opening.")
    threshold: float = Field(default=0.4, description="The rate, or mean, that is too easy.")
    metric: Formula | None = Field(default=None, description="A number at the run's end.")
    direction: Literal["above", "below"] = "above"
    features: dict[str, ExpressionText] = Field(default={}, description="Derived numbers.")
    exclude: ExpressionText | None = Field(default=None, description="Impossible setups.")
    precision: dict[str, Annotated[float, Field(gt=0)]] = Field(
        default={}, description="The smallest difference that a player can aim for."
    )
    max_share: float | None = Field(
        default=None, ge=0, le=1, description="For `check`: how much may be too easy."
    )
    paper: PaperMap = PaperMap()

    @model_validator(mode="after")
    def _check_threshold(self) -> Self:
        if self.metric is None and not 0 < self.threshold < 1:
            raise ValueError("threshold is a rate, so it lies between 0 and 1: write 40% as 0.4.")
        if self.metric is not None and "threshold" not in self.model_fields_set:
            raise ValueError("a metric needs a threshold in its own units. Add one.")
        return self
