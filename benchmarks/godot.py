"""A one-worker hunt's steps a second on the Godot example, against a bare client's.

The two take turns, so that a change in the machine's load falls on both.
"""

import argparse
import json
import os
import random
import shutil
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from uncheese import load_scenario, run_hunt
from uncheese.connect.init import copy_kit, kit_for

EXAMPLE = Path(__file__).parents[1] / "examples/godot"


def bare_pace(command: list[str], folder: Path, runs: int, steps: int) -> float:
    """Plays as many resets and steps as the hunt did, and only parses the replies."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        given = {"UNCHEESE_PORT": str(server.getsockname()[1]), "UNCHEESE_TOKEN": "bare"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with (
            subprocess.Popen(command, cwd=folder, env=os.environ | given, **quiet),
            server.accept()[0] as connection,
            connection.makefile("rb") as replies,
        ):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

            def ask(**request: object) -> dict:
                connection.sendall(json.dumps(request).encode() + b"\n")
                return json.loads(replies.readline())

            replies.readline()  # the token
            actions, rng = ask(op="hello", protocol=1)["actions"], random.Random(0)
            began = time.perf_counter()
            for run in range(runs):
                ask(op="reset", seed=run, setup={})
                for _ in range(steps * (run + 1) // runs - steps * run // runs):
                    ask(op="step", action=rng.choice(actions), args={})
            return steps / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--steps", type=int, default=40_000, help="in each round")
    parser.add_argument("--method", default="auto")
    options = parser.parse_args()

    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(EXAMPLE, Path(scratch, "game")))
        list(copy_kit(kit_for("godot3", folder), folder))
        scenario = load_scenario(folder / "scenario.toml")
        for seed in range(options.rounds):
            status = run_hunt(
                scenario,
                out=Path(scratch, f"study-{seed}"),
                seed=seed,
                method=options.method,
                steps=options.steps,
                workers=1,
            ).status
            hunted = status.steps / status.seconds
            bare = bare_pace(scenario.game.command, folder, status.runs, status.steps)
            ratios.append(hunted / bare)
            print(f"hunt {hunted:,.0f} steps/s, bare client {bare:,.0f}: {ratios[-1]:.0%}")
    print(f"median {statistics.median(ratios):.0%}, from {min(ratios):.0%} to {max(ratios):.0%}")


if __name__ == "__main__":
    main()
