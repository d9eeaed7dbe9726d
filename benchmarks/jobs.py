"""Runs an experiment's jobs side by side, and keeps each result so that redrawing is free."""

import argparse
import json
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from uncheese.runner.pool import usable_cores

CACHE = Path(__file__).with_name(".cache")


def read_options(description):
    return option_parser(description).parse_args()


def option_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--workers", type=int, default=usable_cores())
    parser.add_argument("--fresh", action="store_true", help="ignore this command's cached results")
    return parser


def cache_file(function, job):
    return CACHE / f"{'-'.join(map(str, (function.__name__, *job)))}.json"


def run_jobs(function, jobs, options):
    """Returns `function(*job)` by job, and prints the CPU time that all of them took."""
    CACHE.mkdir(parents=True, exist_ok=True)
    missing = [job for job in jobs if options.fresh or not cache_file(function, job).exists()]
    with ProcessPoolExecutor(options.workers) as pool:
        for _ in pool.map(_run_and_keep, [function] * len(missing), missing):
            pass
    kept = {job: json.loads(cache_file(function, job).read_text()) for job in jobs}
    seconds = sum(each["cpu_seconds"] for each in kept.values())
    cached = len(jobs) - len(missing)
    print(f"{len(jobs)} jobs, {cached} from the cache, {seconds / 60:.1f} CPU-minutes in all\n")
    return {job: each["result"] for job, each in kept.items()}


def _run_and_keep(function, job):
    began = _cpu_seconds()
    result = function(*job)
    text = json.dumps({"result": result, "cpu_seconds": _cpu_seconds() - began})
    unfinished = cache_file(function, job).with_suffix(".part")
    unfinished.write_text(text)
    unfinished.replace(cache_file(function, job))


def _cpu_seconds():
    """With those of the commands that it has waited for."""
    return sum(os.times()[:4])


def print_table(header, rows):
    """As Markdown, ready for the docs."""
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(map(str, row))} |")
    print()
