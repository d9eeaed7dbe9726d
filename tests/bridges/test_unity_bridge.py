"""Unity cannot run in CI, so its package is built and run against a stand-in."""

import io
import json
import os
import queue
import re
import struct
import subprocess
from contextlib import closing

import pytest

from uncheese.connect.init import UNITY_PACKAGE, copy_kit, kit_for
from uncheese.errors import InvalidSetup
from uncheese.games.interface import GameFault, GameQuit
from uncheese.games.transports import Transport
from uncheese.games.wire import Wire
from uncheese.paths import BRIDGES
from uncheese.runner.pool import Pool
from uncheese.runs import Ending, Inputs, Move, Run
from uncheese.scenario.file import scenario_from

PACKAGE = BRIDGES / "csharp"
UNITY, INPUT_SYSTEM = "UNITY_5_3_OR_NEWER", "UNCHEESE_INPUT_SYSTEM"
UNITY_6_6 = f"{UNITY};UNITY_6000_6_OR_NEWER"  # whose development builds define nothing more


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The package as `init` writes it, and each of its adapters in a namespace of its own."""
    folder = tmp_path_factory.mktemp("unity")
    list(copy_kit(kit_for("unity", folder), folder))
    for name in ("Unity", "UnityInput"):
        adapter = (PACKAGE / "Adapters~" / f"{name}.cs").read_text()
        (folder / f"{name}.cs").write_text(f"namespace {name}Template {{\n{adapter}}}\n")
    return folder


@pytest.fixture(scope="module")
def compile_package(project, build, probes):
    def run(output, symbols, *more):
        sources = *project.glob("Packages/**/*.cs"), "Unity.cs", probes / "UnityStandIn.cs"
        target = "-target:library" if output.endswith(".dll") else "-target:exe"
        options = "-warnaserror", target, f"-define:{symbols}", f"-out:{output}"
        build(project, "mcs", *options, *sources, *more)
        return project / output

    return run


@pytest.fixture(scope="module")
def player(compile_package, probes):
    more = "UnityInput.cs", probes / "InputSystemStandIn.cs", probes / "UnityGame.cs"
    return compile_package("player.exe", f"{UNITY_6_6};{INPUT_SYSTEM}", *more)


@pytest.fixture
def start(player, connect):
    return lambda *options: connect(["mono", str(player), *options], player.parent)


def output(capfd):
    return "".join(capfd.readouterr())


def test_the_plain_adapter_plays_as_init_writes_it(start):
    game = start("UnityTemplate.UncheeseAdapter")
    assert game.info.step_seconds == pytest.approx(0.1)
    assert game.info.restart_after == 4 * 3600 * 10
    assert game.reset(7, {"start_x": 3}).state == {"x": 3}
    assert game.step("RIGHT", {}).state == {"x": 4}


def test_it_reloads_the_scene_and_lets_frames_pass(start):
    game = start("PlainProbe")
    first = game.reset(7, {}).state
    assert (first["path"], first["frames"]) == ("Assets/First.unity", 2)
    later = game.step("wait", {}).state
    assert later["frames"] == 7
    assert later["SlowFrames"] == first["SlowFrames"]  # though the scene has set a frame rate
    other = game.reset(8, {"scene": "Cave"}).state
    assert (other["path"], other["frames"]) == ("Assets/Cave.unity", 2)
    assert other["roll"] != first["roll"]


@pytest.mark.parametrize("last_actions", [["sulk"], ["leave"], ["sulk", "leave"]])
def test_a_run_owes_nothing_to_the_old_scene(start, capfd, last_actions):
    game = start("PlainProbe")
    first = game.reset(7, {}).state
    for action in last_actions:
        game.step(action, {})
    assert game.reset(7, {}).state | {"SlowFrames": 0} == first | {"SlowFrames": 0}
    log = output(capfd)
    assert not re.search("sulked|no floor|ERROR", log)


def test_a_game_that_quits_has_not_crashed(start):
    game = start("PlainProbe")
    game.reset(7, {})
    with pytest.raises(GameQuit):
        game.step("quit", {})


def test_an_error_belongs_to_the_request_that_caused_it(start, capfd):
    game = start("PlainProbe")
    with pytest.raises(InvalidSetup):
        game.reset(1, {"refuse": True})
    game.reset(1, {})
    assert "ERROR" not in output(capfd)
    game.step("grumble", {})
    assert "ERROR: grumbled" in output(capfd)
    with pytest.raises(GameFault, match="tripped"):  # in the LateUpdate of the step's last frame
        game.step("trip", {})
    with pytest.raises(GameFault, match="no floor"):  # in the new scene's Awake
        game.reset(1, {"scene": "Broken"})


def test_a_wrong_scene_is_an_error_that_lists_the_right_ones(start):
    with pytest.raises(GameFault, match=r"no scene 'Cove' in the build.*: First, Cave, Broken$"):
        start("PlainProbe").reset(1, {"scene": "Cove"})


def without_properties(assembly):
    """Returns an assembly in which reflection finds no property: the worst that stripping can do.

    It hands each row of the PropertyMap table to the first type. See ECMA-335, II.22 and II.24.
    """
    data = bytearray(assembly)
    root = data.index(b"BSJB")
    tables = root + struct.unpack_from("<I", data, data.index(b"#~\0", root) - 8)[0]
    wide_heaps, present = struct.unpack_from("<BxQ", data, tables + 6)
    assert not wide_heaps
    numbers = [number for number in range(64) if present >> number & 1]
    counts = struct.unpack_from(f"<{len(numbers)}I", data, tables + 24)
    rows = dict(zip(numbers, counts, strict=True))
    row_bytes = [10, 6, 14, 0, 6, 0, 14, 0, 6, 4, 6, 6, 6, 4, 6, 8, 6, 2, 4, 0, 6]
    before = sum(size * rows.get(number, 0) for number, size in enumerate(row_bytes))
    for row in range(rows[len(row_bytes)]):
        struct.pack_into("<H", data, tables + 24 + 4 * len(numbers) + before + 4 * row, 1)
    return data


@pytest.mark.parametrize("is_stripped", [False, True])
def test_objects_in_the_state_become_plain_values(player, connect, is_stripped):
    if is_stripped:
        stripped = without_properties(player.read_bytes())
        player = player.with_name("stripped.exe")
        player.write_bytes(stripped)
    game = connect(["mono", str(player), "PlainProbe"], player.parent)
    state = game.reset(1, {"objects": True}).state
    place = {
        "position": {"x": 1, "y": 2, "z": 3},
        "rotation": {"x": 0, "y": 0, "z": 0},
        "scale": {"x": 1, "y": 1, "z": 1},
    }
    assert state == {
        "place": place,
        "item": place | {"active": True},
        "hero": {"frames": 2, "roll": state["hero"]["roll"], "target": place},
        "purse": {"Gold": 7},
        "chest": {"Gems": 2, "IsOpen": True},
        "body": "Player",
        "gone": None,
    }


def clock_readings(pool, runs):
    """Plays runs that each take 0.44 s of game time, and returns Time.time at the end of each."""
    run = Run(Inputs(actions=(Move("wait", hold=4),)), seed=1, record=True)
    outcomes = [pool.submit(run).result(60) for _ in range(runs)]
    endings = {(each.ending, each.steps, each.hits, each.has_quit) for each in outcomes}
    assert endings == {(Ending.TRUNCATED, 4, (), False)}
    return [outcome.recording.moments[-1].state["time"] for outcome in outcomes]


@pytest.fixture
def clock_scenario(player):
    game = {"command": ["mono", str(player), "PlainProbe", "clock"], "transport": "tcp"}
    # Buttons wrap the game in another, which must not hide what it asks for.
    table = {"game": game | {"buttons": ["trip", "sulk"]}}
    return scenario_from(table, "test").located(player.parent)


def test_the_process_is_replaced_between_runs_once_its_clock_has_run_long(clock_scenario):
    with closing(Pool(clock_scenario, 1)) as pool:
        assert clock_readings(pool, 5) == pytest.approx([0.44, 0.88, 0.44, 0.88, 0.44])


def test_an_attached_game_is_never_replaced(clock_scenario):
    invitations = queue.Queue()
    with closing(Pool(clock_scenario, 1, invitations.put)) as pool:
        started = pool.start()
        given = dict(re.findall(r"(UNCHEESE_\w+)=(\w+)", invitations.get(timeout=60)))
        process = subprocess.Popen(clock_scenario.game.command, env=os.environ | given)
        started.result(60)
        assert clock_readings(pool, 3) == pytest.approx([0.44, 0.88, 1.32])
    process.wait(60)


def test_restart_after_is_a_whole_number():
    def read(count):
        hello = json.dumps({"protocol": 1, "restart_after": count}).encode() + b"\n"
        return Wire(Transport(io.BytesIO(hello), io.BytesIO(), None)).info.restart_after

    assert [read(count) for count in (None, 0, 5, 5.0)] == [None, None, 5, 5]
    for count in (True, -1, 0.5, "5", float("nan"), float("inf")):
        with pytest.raises(GameFault, match='"restart_after" must be a whole number'):
            read(count)


def keys(game, action, **args):
    """Returns what was down in each frame of a step."""
    return game.step(action, args).state["keys"]


def test_the_input_adapter_offers_the_games_actions_as_init_writes_it(start):
    game = start("UnityInputTemplate.UncheeseAdapter")
    inputs = "Fire", "Honk", "Jump", "Move.left", "Move.right", "Save", "Skip"
    assert game.info.actions == ("wait", *inputs)
    assert game.reset(1, {}).state["player"]["position"] == {"x": 0, "y": 0, "z": 0}


@pytest.mark.parametrize("update_mode", ["dynamic", "fixed"])
def test_inputs_are_held_while_steps_name_them_and_released_for_a_new_run(start, update_mode):
    game = start("InputProbe", update_mode)
    game.reset(1, {})
    assert keys(game, "Jump") == ["space"] * 2
    assert keys(game, "Move.left+Jump+Fire") == ["a leftButton space"] * 2
    assert keys(game, "wait") == [""] * 2
    assert keys(game, "wait", Move={"right": 0.2}, Jump=False, Fire=True) == ["d leftButton"] * 2
    assert keys(game, "Jump", order="pause") == ["space"] * 2
    assert game.reset(1, {}).state["keys"] == [""] * 3


def test_each_kind_of_binding_is_pressed(start, capfd):
    game = start("InputProbe")
    game.reset(1, {})
    pressed = {"Save": "ctrl s", "Skip": "space", "Submit": "enter", "Honk": "f", "Jmup": ""}
    assert {action: keys(game, action)[0] for action in pressed} == pressed
    assert "no input is named 'Jmup'" in output(capfd)
    assert keys(game, "Jump", order="drive")[0] == "q"


def test_a_gamepad_is_pressed_with_a_strength(start):
    game = start("InputProbe", "gamepad")
    moves = "Move.down", "Move.left", "Move.right", "Move.up"
    assert game.info.actions == ("wait", "Jump", "Lean.negative", "Lean.positive", *moves)
    game.reset(1, {})
    assert keys(game, "Jump+Lean.negative", Move={"up": 0.25})[0] == "buttonSouth left up=25%"


def test_a_game_with_no_input_to_offer_is_told_what_to_do(start):
    with pytest.raises(GameFault, match=r"no input action with a keyboard.*Override Actions"):
        start("InputProbe", "unbound")


def test_a_release_build_of_unity_6_6_never_connects(start, capfd):
    with pytest.raises(GameFault, match="exited with status 0 before it connected"):
        start("PlainProbe", "release")
    assert "played as usual" in output(capfd)


@pytest.mark.parametrize(
    ("symbols", "holds_it"),
    [
        (f"{UNITY};{INPUT_SYSTEM}", False),
        (f"{UNITY_6_6};{INPUT_SYSTEM};UNCHEESE_DISABLE", False),
        (f"{UNITY};DEBUG", True),
        (f"{UNITY};UNITY_EDITOR", True),
    ],
    ids=["release", "disabled", "development", "editor"],
)
def test_which_builds_hold_the_bridge(compile_package, symbols, holds_it):
    assembly = compile_package("package.dll", symbols).read_bytes()
    assert [b"TcpClient" in assembly, b"UncheeseAdapter" in assembly] == [holds_it] * 2


def test_no_source_names_the_symbol_that_unity_6_6_deprecates():
    assert [file for file in PACKAGE.rglob("*.cs") if "DEVELOPMENT_BUILD" in file.read_text()] == []


def test_the_package_can_be_installed_from_git():
    # Unity ignores a folder whose name ends with ~, and a git package's file that has no .meta.
    paths = {path for path in PACKAGE.rglob("*") if "~" not in str(path.relative_to(PACKAGE))}
    metas = {path for path in paths if path.suffix == ".meta"}
    assert {meta.with_suffix("") for meta in metas} == paths - metas
    guids = {re.search(r"^guid: ([0-9a-f]{32})$", meta.read_text(), re.M)[1] for meta in metas}
    assert len(guids) == len(metas)
    manifest = json.loads((PACKAGE / "package.json").read_text())
    assert manifest["name"] == UNITY_PACKAGE and "dependencies" not in manifest
    assembly = json.loads((PACKAGE / "Uncheese.asmdef").read_text())
    assert assembly["references"] == ["Unity.InputSystem"]
    (optional,) = assembly["versionDefines"]
    assert (optional["name"], optional["define"]) == ("com.unity.inputsystem", INPUT_SYSTEM)
