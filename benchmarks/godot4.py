"""Scans a Godot 4 project, and says what it saw, what it found and where the CPU went.

python -m benchmarks.godot4 FOLDER [--steps 10000] [--seeds 0 1 2] [--cell 64]
"""

import argparse
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import uncheese
from uncheese.coverage import visits_in
from uncheese.folds import terms
from uncheese.games.buttons import with_buttons
from uncheese.games.godot.launch import session
from uncheese.games.godot.preparing import prepared
from uncheese.offers import blind_pick, is_offer

BARE_STEPS = 600
BARE_RUN = 150


class CpuClock:
    """A listener that keeps the CPU seconds and the steps of a study's latest progress."""

    def __init__(self):
        self.first = self.last = None

    def notice(self, text):
        pass

    def progress(self, status, results):
        if status.state == "running":
            self.last = cpu_seconds(), status.steps
            self.first = self.first or self.last


def cpu_seconds():
    """Of this process and all that it has started."""
    this = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (this, *this.children(recursive=True)))


def bare_step_seconds(scenario):
    """Returns the CPU that Godot takes for one step of random play, less its resets."""
    rng, spent = random.Random(0), 0.0
    closers = frozenset(f"press {name}" for name in scenario.game.taps)
    with session(scenario) as wire:
        game, (godot,) = with_buttons(wire, scenario.game), psutil.Process().children()
        steps = 0
        while steps < BARE_STEPS:
            result, listed = game.reset(steps, {}), game.info.actions
            before = sum(godot.cpu_times()[:2])
            for _ in range(BARE_RUN):
                steps += 1
                legal, is_in_menu = tuple(result.legal), result.state["in_menu"]
                action = blind_pick(
                    rng.getrandbits(32), legal, listed, closers, is_in_menu=is_in_menu
                )
                if (result := game.step(action, {})).done:
                    break
            spent += sum(godot.cpu_times()[:2]) - before
    return spent / steps


def described(finding):
    buttons = {part for move in finding.actions for part in (move.action or "").split("+")}
    buttons = sorted(name for name in buttons if not is_offer(name))
    return f"{finding.kind} in {terms(finding.actions)} terms, with {', '.join(buttons)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--cell", type=float, default=64, help="its width, a power of two")
    parser.add_argument("--out", type=Path, help="keep the studies here")
    options = parser.parse_args()
    scenario = prepared(uncheese.load_scenario(options.folder).asking("scan"), print)
    for seed in options.seeds:
        with TemporaryDirectory() as scratch:
            out, clock, began = (options.out or Path(scratch)) / str(seed), CpuClock(), time.time()
            study = uncheese.run_scan(
                scenario, out=out, seed=seed, steps=options.steps, workers=1, listener=clock
            )
            seconds = time.time() - began
        cpu, steps = (last - first for first, last in zip(clock.first, clock.last, strict=True))
        overhead = 1 - bare_step_seconds(scenario) * steps / cpu
        coverage = study.results.coverage
        cells = visits_in(coverage, [max(options.cell, width) for width in coverage.widths])
        first = next((point.steps for point in study.progress_points if point.claims), None)
        found = list(map(described, study.findings))
        print(
            f"seed {seed}: {len(cells)} cells in {seconds:.0f} s, {overhead:.0%} of the CPU beside "
            f"the game's steps; found {found or 'nothing'}, the first at step {first}",
            flush=True,
        )


if __name__ == "__main__":
    main()
