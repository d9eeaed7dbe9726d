"""How often `check` is right about the referee's vault, and how often `diff` cries wolf."""

import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from benchmarks.in_process import finish, run_player
from benchmarks.jobs import print_table, read_options, run_jobs
from benchmarks.papers.problems import soccer_scenario
from benchmarks.referee_games import hunt_here, referee_scenario
from uncheese import Scenario, run_diff, run_map
from uncheese.check.build import Build
from uncheese.check.command import DEFAULT_RUNS
from uncheese.check.findings import FindingCheck
from uncheese.check.verdict import CheckStatus
from uncheese.games import open_game
from uncheese.search.scheduler import DEFAULT_IN_FLIGHT

WALLS = {"unchanged": CheckStatus.PRESENT, "moved": CheckStatus.MOVED, "sealed": CheckStatus.FIXED}
SEEDS, VARIANTS = 100, 10
PAIRS, MAP_RUNS = 20, 1500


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
    build = Build(scenario, open_game(scenario).info, seed, DEFAULT_IN_FLIGHT)
    check = FindingCheck(build, finding, inputs, "hunt", [], DEFAULT_RUNS)
    return finish(check.verdict(), run_player(scenario)).status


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
