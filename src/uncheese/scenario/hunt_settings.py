"""The [hunt] table."""

from typing import Literal

from pydantic import Field

from uncheese.scenario.formulas import ExpressionText
from uncheese.scenario.section import Section


class PaperHunt(Section):
    """The evolution paper's settings, under its own symbols. Section 5 gives the defaults."""

    sequences: int = Field(default=10, ge=2, description="Population of action sequences.")
    combinations: int = Field(default=20, ge=2, description="Population of argument values.")
    k: int = Field(default=1, ge=1, description="Runs of each pairing.")
    l: int | None = Field(default=None, ge=1, description="Values a sequence is run with.")  # noqa: E741
    o: int | None = Field(default=None, ge=1, description="Sequences a value is run with.")
    w_seqfit: float = Field(default=1, ge=0)
    w_next: float = Field(default=20, ge=0)
    targeted: float = Field(default=0.5, ge=0, le=1, description="Share of targeted operators.")
    crossover: float = Field(default=0.5, ge=0, le=1, description="Share of crossovers.")
    offspring: float = Field(default=0.5, gt=0, le=1, description="New share of a generation.")
    lose_goal: float | None = Field(default=None, description="A hint's rise that is targeted.")
    ignore_previous: bool = Field(default=True, description="Compare the hint, not its rise.")
    co_targ: int = Field(default=1, ge=1)
    m_targ: int = Field(default=1, ge=1)
    mutation_ranges: dict[str, float] = Field(default={}, description="By parameter.")


class Hunt(Section):
    length: int = Field(default=20, ge=0, le=10_000, description="The most actions in a run.")
    reliability: float = Field(default=0.8, gt=0, lt=1, description="The rate an exploit exceeds.")
    cells: ExpressionText | None = Field(default=None, description="What makes states differ.")
    evidence: Literal["sequential", "80-of-100"] = "sequential"
    known: list[str] | None = Field(default=None, description="Where accepted findings are kept.")
    paper: PaperHunt = PaperHunt()
