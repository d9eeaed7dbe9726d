"""The [map.paper] table."""

from typing import Literal

from pydantic import Field

from uncheese.scenario.section import Section

SamplerName = Literal[
    "uniform",
    "uncertainty",
    "bagging",
    "boosting",
    "bootstrap-lv",
    "bootstrap-lv-excess",
    "boundary",
]
LearnerName = Literal["c45", "slipper"]


class PaperMap(Section):
    """The SAGA-ML paper's settings."""

    sampler: SamplerName = Field(default="boundary", description="Chooses where to play next.")
    learner: LearnerName = Field(default="c45", description="Turns runs into rules.")
    initial: int | None = Field(
        default=None, ge=1, description="Uniform runs first: 1000, or fewer on a small budget."
    )
    batch: int | None = Field(
        default=None, ge=1, description="Runs an iteration: 300, scaled to a small or long study."
    )
    margin: float = Field(
        default=0.03, gt=0, le=0.5, description="Each side of a boundary, as a share of the range."
    )
    committee: int = Field(default=10, ge=2, le=100, description="Models that vote on a point.")
    pool: int = Field(default=20, ge=1, le=1000, description="Points weighed for each one played.")
