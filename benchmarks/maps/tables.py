"""Prints the tables of docs/benchmarks-map.md. Results are cached, so it can be run in parts."""

import argparse
import json
import os
import subprocess
import sys
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.jobs import print_table, run_jobs
from benchmarks.maps import balance, peers
from benchmarks.maps.problems import OWN, f1, field, planted
from benchmarks.maps.studies import boxes_of, run_map
from benchmarks.papers.gold import BLUR, CELLS, load_gold
from benchmarks.papers.problems import point_player, soccer_scenario
from uncheese.map.boxes import inside_any

JUDGE = Path(__file__).parents[1] / "referee" / "judge.py"
REFEREE = [
    *((name, 5000) for name in ("blobs2", "goalie4", "faint2", "box4", "box6", "box10")),
    ("box10", 20_000),
    ("rare6", 5000),
    ("sparse10", 2000),
]
EMPTY = [("null4", 5000), ("close4", 5000)]
OURS = [(name, 3000) for name in OWN]
SAMPLERS = ("uniform", "boundary", "uncertainty", "bagging", "boosting", "bootstrap-lv")
PEERS = {sampler: partial(peers.paper_sampler, sampler) for sampler in SAMPLERS}
PEERS |= {"tree": peers.tuned_tree, "PRIM": peers.prim}
QUICK_METHODS = ("default", "uniform")
VARIANTS = 10
SOCCER_RUNS, SOCCER_SEEDS = (700, 2000, 5000), 10
MISSED_SEEDS = 100


def judged_map(name, runs, variant):
    """The real command, on a game in its own process."""
    command = [sys.executable, JUDGE, "map", name, f"--budget={runs}"]
    command += [f"--variants={variant}:{variant + 1}", "--", "--workers=1"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    printed = subprocess.check_output(command, env=os.environ | {"PATH": path}, text=True)
    return json.loads(printed.splitlines()[-1])


def map_by(method, name, runs, seed):
    if name in CELLS:
        scenario = soccer_scenario(name)
        play, gold = point_player(scenario, seed), load_gold(name).truth(BLUR)
        truth = gold.table, gold.positive, np.ones(len(gold.table))
    else:
        known = field(name, seed)
        scenario, truth, play = known.scenario, known.truth, known.player(seed)
    if method == "default":
        results, _ = run_map(scenario, play, runs, seed)
        rules, leads = boxes_of(scenario, results.regions), boxes_of(scenario, results.region_leads)
        return {
            "f1": f1(truth, partial(inside_any, rules)),
            "f1_with_leads": f1(truth, partial(inside_any, rules + leads)),
            "rules": len(rules),
            "false_rules": None if name in CELLS else sum(map(known.is_false, rules)),
        }
    maps = PEERS[method](scenario, play, runs, seed)
    scored = [{"f1": f1(truth, claims), "rules": count} for claims, count in maps]
    return max(scored, key=lambda each: each["f1"])


def map_cost(name, runs):
    known = field(name, 0)
    return 1000 * run_map(known.scenario, known.player(0), runs, 0)[1] / runs


def spot_is_found(background, runs, seed):
    """A spot is planted that is just as large as a map of the bare background says it finds."""
    bare = planted(background, 0, seed)
    share = run_map(bare.scenario, bare.player(seed), runs, seed)[0].unseen_share
    known = planted(background, share, seed)
    results, _ = run_map(known.scenario, known.player(seed), runs, seed + 1)

    def shows(regions):
        return f1(known.truth, partial(inside_any, boxes_of(known.scenario, regions))) > 0.1

    confirmed = shows(results.regions)
    return {
        "share": share,
        "confirmed": confirmed,
        "seen": confirmed or shows(results.region_leads),
    }


def mean(results, key):
    return np.mean([each[key] for each in results])


def cell(results):
    return f"{mean(results, 'f1'):.2f} ({mean(results, 'rules'):.0f})"


def grouped(function, groups, options):
    """`groups` gives the number of variants to run for each start of a job."""
    jobs = {start: [(*start, each) for each in range(count)] for start, count in groups.items()}
    done = run_jobs(function, [job for group in jobs.values() for job in group], options)
    return {start: [done[job] for job in group] for start, group in jobs.items()}


def print_scores(done):
    rows = []
    for (name, runs), results in done.items():
        scores, rules = ([each[key] or 0 for each in results] for key in ("f1", "rules"))
        shown = ["", ""] if (name, runs) in EMPTY else [f"{f(scores):.3f}" for f in (np.mean, min)]
        false = f"{sum(each['false_rules'] for each in results):.0f} of {sum(rules):.0f}"
        claimed = f"{np.count_nonzero(rules)} of {len(rules)}"
        rows.append([name, f"{runs:,}", *shown, f"{np.mean(rules):.1f}", false, claimed])
    header = ["field", "runs", "mean F1", "lowest F1", "mean rules", "false rules", "with a region"]
    print_table(header, rows)


def referee_table(options):
    counts = dict.fromkeys(REFEREE, VARIANTS) | dict.fromkeys(EMPTY, 2 * VARIANTS)
    print_scores(grouped(judged_map, counts, options))


def default_table(options):
    """The same fields and more, played inside this process, which is several times quicker."""
    counts = dict.fromkeys(REFEREE + OURS, VARIANTS) | dict.fromkeys(EMPTY, 2 * VARIANTS)
    done = grouped(map_by, {("default", *each): count for each, count in counts.items()}, options)
    print_scores({start[1:]: results for start, results in done.items()})


def peers_table(options):
    methods = ["default", *PEERS]
    counts = {
        name: VARIANTS if name in QUICK_METHODS else options.slow_variants for name in methods
    }
    groups = {(name, *problem): counts[name] for name, problem in product(methods, REFEREE + OURS)}
    done = grouped(map_by, groups, options)
    rows = [
        [name, f"{runs:,}", *(cell(done[method, name, runs]) for method in methods)]
        for name, runs in REFEREE + OURS
    ]
    print_table(["field", "runs", *methods], rows)


def soccer_table(options):
    pairs = [
        (("default", name, runs), ("uniform", name, 3 * runs))
        for name, runs in product(CELLS, SOCCER_RUNS)
    ]
    done = grouped(map_by, {start: SOCCER_SEEDS for pair in pairs for start in pair}, options)
    rows = []
    for ours, theirs in pairs:
        with_leads = f"{mean(done[ours], 'f1_with_leads'):.2f}"
        _, name, runs = ours
        rows.append(
            [name, f"{runs:,}", cell(done[ours]), with_leads, f"{3 * runs:,}", cell(done[theirs])]
        )
    print_table(["scenario", "runs", "default", "with leads", "runs", "uniform with C4.5"], rows)


def missed_table(options):
    done = grouped(spot_is_found, dict.fromkeys([(0.05, 2000), (0.3, 2000)], MISSED_SEEDS), options)
    rows = [
        [
            background,
            f"{runs:,}",
            *(f"{mean(each, key):.1%}" for key in ("share", "seen", "confirmed")),
        ]
        for (background, runs), each in done.items()
    ]
    print_table(["background", "runs", "stated limit", "confirmed or a lead", "confirmed"], rows)


def loadouts_table(options):
    sides = [("default", 1), ("counting", 2)]
    runs = {name: 3000 if "heroes" in name else 1500 for name in balance.LOADOUTS}
    groups = {(side, name, k * runs[name]): VARIANTS for name in runs for side, k in sides}
    done, rows = grouped(balance.loadout_map, groups, options), []
    for name, count in runs.items():
        ours, theirs = (done[side, name, k * count] for side, k in sides)
        false = f"{sum(r['false_rules'] for r in ours)} of {sum(r['rules'] for r in ours)}"
        rows.append(
            [name, f"{count:,}", cell(ours), false, f"{2 * count:,}", f"{mean(theirs, 'f1'):.2f}"]
        )
    print_table(["field", "runs", "default", "false rules", "runs", "counting"], rows)


def bands_table(options):
    sides = [("default", 1500), ("default", 3000), ("uniform GP", 3000), ("uniform GP", 6000)]
    groups = {(side, name, runs): VARIANTS for name in balance.BANDS for side, runs in sides}
    done = grouped(balance.band_map, groups, options)

    def counts(results, some, of):
        return f"{sum(each[some] for each in results)} of {sum(each[of] for each in results)}"

    rows = [
        [
            name,
            *(counts(done[side, name, runs], "true", "settings") for side, runs in sides),
            counts(done["default", name, 3000], "false_rules", "rules"),
        ]
        for name in balance.BANDS
    ]
    print_table(["field", *(f"{side}, {runs:,}" for side, runs in sides), "false rules"], rows)


def slanted_table(options):
    groups = {(name, 4000): VARIANTS for name in balance.SLANTED}
    rows = []
    for (name, _), results in grouped(balance.slanted_map, groups, options).items():
        proved = [each for each in results if each["rules"]]
        is_good = [each["held"] >= 0.5 and each["near"] >= 0.85 for each in proved]
        shares = [mean(results, key) for key in ("share", "estimated", "held")]
        false = f"{sum(r['false_rules'] for r in results)} of {sum(r['rules'] for r in results)}"
        figures = (f"{each:.0%}" for each in (*shares, mean(proved, "near")))
        rows.append([name, *figures, f"{sum(is_good)} of {len(results)}", false])
    header = ["field", "in the band", "estimated", "held", "near", "good studies", "false rules"]
    print_table(header, rows)


def nothing_table(options):
    done = grouped(balance.claims_anything, {(name, 2000): 40 for name in balance.EMPTY}, options)
    rows = [[name, f"{sum(claims)} of {len(claims)}"] for (name, _), claims in done.items()]
    print_table(["field", "studies that claim anything"], rows)


def cost_table(options):
    done = run_jobs(
        map_cost, [("box10", 20_000), ("sparse10", 20_000), ("box10", 200_000)], options
    )
    rows = [[name, f"{runs:,}", f"{cost:.2f}"] for (name, runs), cost in done.items()]
    print_table(["field", "runs", "CPU ms a run"], rows)


TABLES = {
    "default": default_table,
    "referee": referee_table,
    "peers": peers_table,
    "loadouts": loadouts_table,
    "bands": bands_table,
    "slanted": slanted_table,
    "nothing": nothing_table,
    "soccer": soccer_table,
    "missed": missed_table,
    "cost": cost_table,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TABLES)
    parser.add_argument("--slow-variants", type=int, default=VARIANTS, help="for the slow peers")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--fresh", action="store_true", help="ignore cached results")
    options = parser.parse_args()
    for name in [options.only] if options.only else TABLES:
        TABLES[name](options)
