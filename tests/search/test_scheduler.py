import pytest

from uncheese import UsageError
from uncheese.results import Results
from uncheese.runs import SEED_COUNT, Ending, Inputs, Move, Outcome, Run
from uncheese.search.budget import Budget, Limits, read_limits
from uncheese.search.scheduler import Scheduler, run_search
from uncheese.search.seeds import Lane, Seeds

TEN_STEPS = Inputs(actions=(Move("WAIT", hold=10),))


class Counting:
    """Asks for three runs at a time, for ever, and keeps what it is told."""

    def __init__(self):
        self.asked, self.told = 0, []

    def next_task(self):
        runs = [Run(TEN_STEPS, self.asked + offset) for offset in range(3)]
        self.asked += 3
        return self._wait_for(runs)

    def _wait_for(self, runs):
        outcomes = yield runs
        self.told += [outcome.digest for outcome in outcomes]

    def results(self):
        return Results()


def ends_early(run):
    return Outcome(Ending.TERMINATED, steps=4, digest=run.seed)


def test_a_fixed_number_is_in_flight_across_tasks():
    scheduler = Scheduler(Counting(), Budget(Limits(runs=100)), in_flight=5)
    assert [run.seed for run in scheduler.ask()] == [0, 1, 2, 3, 4]
    scheduler.tell(ends_early(scheduler.oldest))
    assert [run.seed for run in scheduler.ask()] == [5]


def test_a_run_starts_only_if_its_longest_form_fits_the_budget():
    search, budget = Counting(), Budget(Limits(steps=100))
    run_search(search, budget, ends_early)
    assert (budget.runs, budget.steps) == (23, 92)
    assert search.told == list(range(21))


def test_limits_are_converted_at_the_pace_so_far():
    budget = Budget(Limits(steps=10_000, seconds=60), runs=100, steps=500)
    assert budget.runs_left == 1900
    budget.tick(20)
    assert budget.runs_left == 200
    assert budget.runs_left_of(steps=10) == 100


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), ("10m", 600), ("1h30m", 5400), (" 1.5 H", 5400), ("2min", 120)],
)
def test_reads_a_time(text, seconds):
    assert read_limits(None, None, text) == Limits(seconds=seconds)


@pytest.mark.parametrize("text", ["soon", "10x", "-5m", "0s", "1,5h", ""])
def test_refuses_a_time(text):
    with pytest.raises(UsageError, match="--time"):
        read_limits(None, None, text)


def test_no_seed_is_drawn_twice_in_a_study():
    streams = [Seeds(7, lane) for lane in Lane]
    seeds = [stream.draw() for stream in streams for _ in range(30_000)]
    assert len(set(seeds)) == len(seeds)
    assert min(seeds) >= 0 and max(seeds) < SEED_COUNT
    assert sum(seed % 2 for seed in seeds[:30_000]) == pytest.approx(15_000, abs=400)
