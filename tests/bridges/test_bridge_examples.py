"""Each example goes from no bridge to a finding, by the steps in docs/connecting.md."""

import shutil
import subprocess

import pytest

from uncheese import run_hunt
from uncheese.cli.setup import init
from uncheese.connect.doctor import examine
from uncheese.scenario.file import load_scenario

pytestmark = pytest.mark.slow

MOST_LINES = 30
# The marble takes 2,500 on average, and no seed fixes that: Godot 3's physics is not exact.
RUNS = 30_000


@pytest.fixture
def hunt(examples, tmp_path, build):
    """Returns the only finding's kind and actions."""

    def follow_the_docs(example, adapter, *compile_command):
        source = examples / example
        for game_file in source.iterdir():
            if game_file.is_file() and not game_file.name.lower().startswith(("uncheese", "scen")):
                shutil.copy(game_file, tmp_path)
        init(folder=tmp_path)
        for own_file in (adapter, "scenario.toml"):
            shutil.copy(source / own_file, tmp_path)
        own_text = (source / adapter).read_text() + (source / "scenario.toml").read_text()
        lines = [line for line in own_text.splitlines() if line and not line.startswith("# ")]
        assert len(lines) <= MOST_LINES
        if compile_command:
            build(tmp_path, *compile_command)
        checks = {each.topic: each for each in examine(load_scenario(tmp_path / "scenario.toml"))}
        assert ("Its own play as the original" in checks["snapshots"].text) == (example != "godot")
        study = run_hunt(
            tmp_path / "scenario.toml", out=tmp_path / "study", runs=RUNS, max_findings=1, workers=1
        )
        (finding,) = study.findings
        return finding.kind, [move.action for move in finding.actions]

    return follow_the_docs


def test_a_fast_marble_passes_through_the_gate(hunt, need):
    need("godot3-server")
    kind, actions = hunt("godot", "uncheese_adapter.gd")
    assert kind == "bug"
    assert actions.count("dash") >= 2


def test_swapping_trinkets_makes_endless_gold(hunt):
    kind, actions = hunt(
        "c", "uncheese_adapter.c", "cc", "uncheese_adapter.c", "-ouncheese_adapter"
    )
    assert kind == "exploit"
    assert {"WEAR_RING", "WEAR_CHARM", "BUY", "SELL"} <= set(actions)


def test_swapping_weapons_keeps_the_ogre_stunned(hunt):
    sources = "UncheeseAdapter.cs", "Uncheese.cs", "Duel.cs"
    kind, actions = hunt("csharp", "UncheeseAdapter.cs", "mcs", *sources)
    assert kind == "exploit"
    assert actions.count("BASH") >= 2


@pytest.mark.parametrize(
    ("example", "compiler", "player", "typed", "shown"),
    [
        ("c", ["cc", "play.c", "-o", "play"], ["./play"], "0\n", "70 gold, 1 gems"),
        (
            "csharp",
            ["mcs", "Program.cs", "Duel.cs"],
            ["mono", "Program.exe"],
            "bash\n",
            "30, ogre 32. STRIKE, SWAP, DODGE?",
        ),
    ],
    ids=["c", "csharp"],
)
def test_a_person_can_play_it(examples, tmp_path, build, example, compiler, player, typed, shown):
    shutil.copytree(examples / example, tmp_path, dirs_exist_ok=True)
    build(tmp_path, *compiler)
    played = subprocess.run(player, cwd=tmp_path, input=typed, capture_output=True, text=True)
    assert shown in played.stdout
