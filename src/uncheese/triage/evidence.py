"""The two things that a standard of evidence gives the pipeline. See `once.py` and `rate.py`."""

from typing import Protocol

from uncheese.oracles.base import Oracle
from uncheese.results import Finding
from uncheese.search.evaluator import Evaluator, Trial
from uncheese.search.plans import Plan
from uncheese.search.task import Task


class Evidence(Protocol):
    """What is known of one hit, with the steps that make a finding of it."""

    first_hit: Trial

    @property
    def plan(self) -> Plan:
        """The simplest that is known to bring the hit about."""

    def finding(self) -> Finding | None:
        """Returns what may be reported at this moment."""

    def reproduce(self) -> Task[bool]:
        """Plays the hit's plan again, and says whether it is worth shrinking."""

    def works(self, plan: Plan) -> Task[Plan | None]:
        """Returns another plan, perhaps cut shorter, if it does what the hit's plan did."""

    def may_shrink(self) -> bool:
        """Whether there are runs to spare for `works`."""

    def take_simpler(self, plan: Plan) -> None:
        """Takes a plan that `works` returned."""

    def measure(self) -> Task[None]:
        """Measures the final plan on seeds that have not been used."""


class Standard(Protocol):
    """Holds one oracle's hits until each is worth its runs."""

    oracle: Oracle
    evaluator: Evaluator

    def offer(self, hit: Trial) -> None:
        """Takes a hit that is no copy of a finding."""

    def next_evidence(self) -> Evidence | None:
        """Returns the hit to work on now, if any."""
