"""How often `check` is right about the referee's vault, and how often `diff` cries wolf."""

import tempfile
from collections import Counter
from concurrent.futures import Future
from functools import cache
from pathlib import Path

from benchmarks.jobs import print_table, read_options, run_jobs
from benchmarks.papers.problems import run_player, soccer_scenario
from benchmarks.referee_games import hunt_here, referee_scenario
from uncheese import Scenario, run_diff, run_map
from uncheese.check.command import DEFAULT_RUNS
from uncheese.check.findings import check_exploit
from uncheese.check.harness import Harness
from uncheese.check.verdict import CheckStatus
from uncheese.games import open_game

WALLS = {"unchanged": CheckStatus.PRESENT, "moved": CheckStatus.MOVED, "sealed": CheckStatus.FIXED}
SEEDS, VARIANTS = 100, 10
PAIRS, MAP_RUNS = 20, 1500


class PlayHere:
    """A runner with no worker processes."""

    def __init__(self, scenario):
        self._info, self._play = open_game(scenario).info, run_player(scenario)

    def start(self):
        return _done(self._info)

    def submit(self, run):
        return _done(self._play(run))


def _done(result):
    future = Future()
    future.set_result(result)
    return future


@cache
def vault_exploit(variant):
    return hunt_here(referee_scenario("vault", variant), 200_000, 0, max_findings=1).findings[0]


def verdict(wall, seed):
    patch = {} if wall == "unchanged" else {"wall": wall}
    scenario, finding = (
        referee_scenario("vault", seed % VARIANTS, **patch),
        vault_exploit(seed % VARIANTS),
    )
    inputs = scenario.opened({}, tuple(finding.actions))
    harness = Harness(scenario, PlayHere(scenario), seed)
    return check_exploit(harness, finding, inputs, [], DEFAULT_RUNS, anywhere=False).status


def trends(keeper_reaction, pair):
    """Two maps of shooter against goalie, the second with this keeper."""
    before = soccer_scenario("shooter-goalie")
    tables = before.as_table()
    after = Scenario(**tables | {"setup": tables["setup"] | {"keeper_reaction": keeper_reaction}})
    with tempfile.TemporaryDirectory() as folder:
        studies = [
            run_map(scenario, runs=MAP_RUNS, seed=seed, workers=1, out=Path(folder, str(seed)))
            for seed, scenario in enumerate((before, after), 2 * pair)
        ]
        changes = run_diff(*(study.folder for study in studies)).changes
    return [change.trend for change in changes if change.is_change]


def main():
    options = read_options(__doc__)
    verdicts = run_jobs(verdict, [(wall, seed) for wall in WALLS for seed in range(SEEDS)], options)
    counts = Counter((wall, status) for (wall, _), status in verdicts.items())
    print_table(
        ["Wall", *CheckStatus],
        [[wall, *(counts[wall, each] for each in CheckStatus)] for wall in WALLS],
    )

    jobs = [(0.45, pair) for pair in range(PAIRS)] + [(0.15, pair) for pair in range(3)]
    diffs = run_jobs(trends, jobs, options)
    alarms = sum(bool(diffs[0.45, pair]) for pair in range(PAIRS))
    print(f"same build: {alarms} of {PAIRS} claim a change")
    print(f"keeper patched: {[diffs[0.15, pair] for pair in range(3)]}")


if __name__ == "__main__":
    main()
