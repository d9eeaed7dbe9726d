"""The scenarios that are timed, and how a command is run on them."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
FLOCK = Path(__file__).with_name("flock.py")
LENGTH = 200


def flock(kind, name):
    command = json.dumps([sys.executable, str(FLOCK), name])
    game = f'command = {command}\ntransport = "{kind}"'
    game = f'python = "benchmarks.speed.flock:{name}"' if kind == "python" else game
    return game, "player.x > 900", "RIGHT"


# Each game's section, a goal that keeps a hunt searching, and the action of a map's script.
GAMES = {
    "python-small": flock("python", "Flock"),
    "python-large": flock("python", "LargeFlock"),
    "stdio-small": flock("stdio", "Flock"),
    "tcp-large": flock("tcp", "LargeFlock"),
    "crafter-screen": ('python = "benchmarks.speed.screen:CrafterScreen"', "diamond", "move_left"),
    "gymnasium-screen": (
        'gymnasium = "ALE/Seaquest-v5"\noptions = { frameskip = 16 }',
        "score > 9000",
        "1",
    ),
    "gymnasium-pong": ('gymnasium = "ALE/Pong-v5"', "score > 20", "0"),
    "atari": ('atari = "ms_pacman"\nframes = 18', "score > 90000", "LEFT"),
}


def scenario_text(game, goal, action):
    return f"""
        [game]\n{game}
        [parameters]\nsteps = {{ min = 20, max = 80 }}
        [goal]\nwhen = "{goal}"
        [hunt]\nlength = {LENGTH}
        [map]\nscript = [{{ action = "{action}", hold = "steps" }}]
    """


def timed(folder, *arguments, **variables):
    """Runs a command as a user does, and returns its seconds."""
    command = [sys.executable, "-m", "uncheese", *arguments]
    variables["PYTHONPATH"] = os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")])
    began = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode > 1:
        sys.exit(done.stderr)
    return time.perf_counter() - began
