"""The ledger's accounts, and how a rota shares the steps."""

from dataclasses import dataclass

import pytest

from benchmarks.in_process import finish
from uncheese import UsageError
from uncheese.runs import Ending, Outcome
from uncheese.search.budget import Budget, Limits
from uncheese.search.ledger import Ledger, Rota


@dataclass
class Part:
    name: str
    share: float = 1
    steps: int = 10
    news: float | None = None
    ending: Ending = Ending.TRUNCATED

    def next_task(self):
        yield [self]
        return self.news


def steps_of(*parts, without=()):
    ledger = Ledger(Budget(Limits(steps=10**6)), without)
    rota = Rota(ledger, parts)
    for _ in range(2000):
        finish(rota.next_task(), lambda part: Outcome(part.ending, part.steps))
    ledger.check_names()
    return {each.name: each.steps for each in ledger.costs()}


def test_steps_go_by_shares_however_long_the_runs_are():
    steps = steps_of(Part("long", share=1, steps=100), Part("short", share=3, steps=5))
    assert steps["short"] / steps["long"] == pytest.approx(3, rel=0.05)


def test_a_part_that_finds_more_gets_more_and_none_gets_nothing():
    steps = steps_of(Part("rich", news=1), Part("poor", news=0))
    assert steps["rich"] > 2 * steps["poor"] > steps["rich"] / 10


def test_a_part_pays_for_the_starts_that_its_crashes_cost():
    steps = steps_of(Part("sound"), Part("crashing", ending=Ending.CRASH))
    assert steps["sound"] > 4 * steps["crashing"]


def test_a_part_can_be_left_out_by_its_name_and_by_no_other():
    assert list(steps_of(Part("wander"), Part("climb"), without=["climb"])) == ["wander"]
    with pytest.raises(UsageError, match=r"no part 'clime'.*climb"):
        steps_of(Part("wander"), Part("climb"), without=["clime"])
