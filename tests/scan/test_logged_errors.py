import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.scans import levels
from uncheese import Scenario, run_check, run_hunt, run_map, run_scan
from uncheese.connect.doctor import examine
from uncheese.oracles.errors import ErrorOracle, errors_in
from uncheese.oracles.logs import last_words, lines_of, place_in_code
from uncheese.runs import Branch, Ending, Inputs, Move, Outcome

LEVELS = levels.__file__

PYTHON = """Traceback (most recent call last):
  File "/home/a/game/pets.py", line 9, in tick
    self.pet.joy += 2
  File "/usr/lib/python3.11/random.py", line 373, in choice
    raise IndexError
IndexError: empty"""
BUILT_IN = """SCRIPT ERROR: Invalid call. Nonexistent function 'free' in base 'Nil'.
          at: bad (res://level.tscn::GDScript_abcd:9)
          GDScript backtrace (most recent call first):
              [0] bad (res://level.tscn::GDScript_abcd:9)
              [1] _ready (res://level.tscn::GDScript_abcd:4)"""
ERRORS = [
    (BUILT_IN, "level.tscn::GDScript_abcd:9 in bad"),
    ("SCRIPT ERROR: _jump: Invalid call.\n   At: res://sword.tres::1:12.", "sword.tres::1:12"),
    ("[2027-01-02T10:00:00Z ERROR game::shop] No key", ""),
    ("[2027-01-02T10:00:00.123Z ERROR] No key", ""),
    ("[ERROR game::shop] No key", ""),
    ("[ERROR src/shop.rs:7 game::shop] No key", "shop.rs:7"),
    ("Error: No key\n(node:12) Warning: slow\n    at open (/game/door.js:3:9)", ""),
    ("Error: No key\nnor a lock\n    at open (/game/door.js:3:9)", "door.js:3 in open"),
    ("SCRIPT ERROR: Invalid call.\n   at: _jump (res://a/player.gd:12)", "player.gd:12 in _jump"),
    ("SCRIPT ERROR: _jump: Invalid call.\n   At: res://player.gd:12.", "player.gd:12"),
    ("\x1b[1;31mERROR:\x1b[0m Node not found.\n   at: get_node (scene/main/node.cpp:1877)", ""),
    (
        "ERROR: No key.\n   at: push_error (core/variant/variant_utility.cpp:1024)\n"
        "   GDScript backtrace (most recent call first):\n       [0] error (res://log.gd:4)\n"
        "       [1] open (res://door.gd:5)",
        "door.gd:5 in open",
    ),
    ("USER ERROR: No key.", ""),
    (
        "NullReferenceException: Not set\nDoor.Open () (at Assets/Door.cs:3)",
        "Door.cs:3 in Door.Open",
    ),
    (
        "No key\nUnityEngine.Debug:LogError (object)\nDoor:Open () (at Assets/Door.cs:8)",
        "Door.cs:8 in Door:Open",
    ),
    ("No key\nUnityEngine.Debug:LogError (object)\nDoor:Open ()", ""),
    (
        "System.IO.IOException: Gone\n  at Save.Load () in /src/Save.cs:line 40",
        "Save.cs:40 in Save.Load",
    ),
    ("[2024.01.02-03.04.05:678][ 12]LogTemp: Error: No key", ""),
    ("LogScript: Warning: Accessed None trying to read property Door", ""),
    (
        "LogOutputDevice: Error: === Handled ensure: ===\nLogOutputDevice: Error: \n"
        "LogOutputDevice: Error: Ensure condition failed: Key [File:D:/Game/Door.cpp] [Line: 7]\n"
        "LogOutputDevice: Error: Stack: \nLogOutputDevice: Error: [Callstack] 0x01 Game!Open()",
        "Door.cpp:7",
    ),
    (PYTHON, "pets.py:9 in tick: self.pet.joy += 2"),
    (f"ERROR:root:tick failed\n{PYTHON}", "pets.py:9 in tick: self.pet.joy += 2"),
    (
        f"{PYTHON}\n\nDuring handling of the above exception, another one occurred:\n\n{PYTHON}",
        "pets.py:9 in tick: self.pet.joy += 2",
    ),
    ("2024-01-02 03:04:05,678 - game - ERROR - No key", ""),
    ("TypeError: x is not a function\n    at open (/game/door.js:3:9)", "door.js:3 in open"),
    ("(node:12) UnhandledPromiseRejectionWarning: Error: gone", ""),
    ("game: door.c:12: open: Assertion `key' failed.", "door.c:12"),
    ("Assertion failed: hp >= 0", ""),
    ("door.c:12:5: runtime error: signed integer overflow", "door.c:12"),
    (
        "==41==ERROR: AddressSanitizer: heap-use-after-free on address 0x60\nREAD of size 4\n"
        "    #0 0x55 in open_door /game/door.c:31\nSUMMARY: AddressSanitizer: heap-use-after-free",
        "door.c:31 in open_door",
    ),
    (
        "ERROR: Error calling from signal 'body_exited' to callable: 'Node2D(sign.gd)::_on_left': "
        "Cannot convert argument 1.\n   at: emit_signalp (core/object/object.cpp:1310)",
        "sign.gd in _on_left",
    ),
    ("[error] No key", ""),
    ("[12:00:01] [ERROR] No key", ""),
    ('{"level":"error","msg":"No key"}', ""),
]
HARMLESS = """Build finished: 0 errors, 0 warnings
errors: 0
Errors: 3
ERROR: 0
Error: none
ERROR_COUNT=0
No errors found
tracking error: 0.03
error: 0.25
lastError: null
CRITICAL HIT! The orc takes a FATAL blow.
[INFO] ERROR handler installed
[2027-01-02T10:00:00Z WARN  game::shop] Error: will try again
[2027-01-02T10:00:00Z INFO  game::error] ERROR handler installed
[WARN  game] ERROR: will try again
WARNING: Deprecated.
   at: _ready (res://game.gd:3)
LogTemp: Warning: slow frame
The terror of the deep asserts itself.
All assertions passed
0 assertions failed
DeprecationWarning: old
Loading ExceptionHandler.dll"""


@pytest.mark.parametrize(("text", "code"), ERRORS)
def test_an_error_is_read_once_with_its_place_in_the_code(text, code):
    found = errors_in(f"{HARMLESS}\n{text}\n{HARMLESS}")
    assert [error.code for error in found] == [code]


def test_talk_of_errors_is_no_error():
    assert errors_in(HARMLESS) == []


@pytest.mark.parametrize(
    "line",
    [
        "ERROR: get_language_code: Invalid locale 'C'.",
        "ERROR: set_locale: Unsupported locale 'POSIX', falling back to 'en'.",
        "ERROR: Locale cannot be an empty string.",
    ],
)
def test_godots_complaints_about_the_machines_locale_are_not_the_games(line):
    oracle = ErrorOracle(Scenario(game={"python": "no:Game"}))
    assert errors_in(line) and not list(oracle.after_output(Inputs(), line))


def test_what_godot_frees_late_as_it_quits_is_not_the_games():
    text = "ERROR: Pages in use exist at exit in PagedAllocator: N7Variant5Pools11BucketSmallE"
    oracle = ErrorOracle(Scenario(game={"python": "no:Game"}))
    assert errors_in(text) and not list(oracle.after_output(Inputs(), text))


def test_a_trace_leaves_out_the_calls_by_which_the_add_on_sent_an_input():
    lines = [
        "ERROR: Can't add child 'Settings' to 'Menu', already has a parent 'Menu'.",
        "   GDScript backtrace (most recent call first):",
        "       [0] _on_pressed (res://menu.gd:7)",
        "       [1] _deliver (res://addons/uncheese/devices.gd:49)",
    ]
    oracle = ErrorOracle(Scenario(game={"python": "no:Game"}))
    ((_, fault),) = oracle.after_output(Inputs(), "\n".join(lines))
    assert list(fault.log) == lines[:3]


def test_errors_that_follow_each_other_stay_apart():
    text = "\n".join([PYTHON, PYTHON.replace("line 9", "line 20"), "ERROR: one", "ERROR: two"])
    assert [error.message for error in errors_in(text)] == [
        *["IndexError: empty"] * 2,
        *("ERROR: one", "ERROR: two"),
    ]


@pytest.mark.parametrize("thread", ["'main'", "'main' (7491)"])
@pytest.mark.parametrize("message", ["no such node: see map.rs:9", "assertion failed: n == 2"])
def test_a_rust_panic_keeps_its_message(thread, message):
    text = (
        f"\nthread {thread} panicked at src/shop.rs:3:9:\n{message}\n"
        "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n"
    )
    said = f"thread 'main' panicked at src/shop.rs:3:9: {message}"
    assert [error[:2] for error in errors_in(text)] == [(said, "shop.rs:3")]
    assert (last_words(lines_of(text)), place_in_code(lines_of(text))) == (said, "shop.rs:3")


def test_a_crash_in_a_built_in_script_has_its_place():
    assert place_in_code(lines_of(BUILT_IN)) == "level.tscn::GDScript_abcd:9"


ASSERTIONS = [
    "assert(1 > 2)",
    "assert.strictEqual(1, 2)",
    "assert.deepStrictEqual([...Array(40).keys()], Array(40).fill('a long text'))",
]


@pytest.mark.parametrize("assertion", ASSERTIONS)
def test_a_failed_assertion_in_node_has_its_place(need, tmp_path, assertion):
    file = tmp_path / "shop.js"
    file.write_text(f"const assert = require('assert');\nfunction buy() {{ {assertion} }}\nbuy();")
    text = subprocess.run([need("node"), file], capture_output=True, text=True, check=False).stderr
    assert [error.code for error in errors_in(text)] == ["shop.js:2 in buy"]
    assert place_in_code(lines_of(text)) == "shop.js:2"


def test_an_exception_that_a_bridge_reports_has_its_place(need, tmp_path):
    bridge = Path(__file__).parents[2] / "bridges/node/uncheese.mjs"
    (tmp_path / "shop.mjs").write_text(
        f"import assert from 'assert'; import {{ serve }} from '{bridge.as_uri()}';\n"
        "serve({ actions: ['BUY'], reset() {}, state: () => ({}),\n"
        f"  step() {{ if (Math.random() < 0.1) {ASSERTIONS[-1]} }} }});"
    )
    scenario = Scenario(game={"command": [need("node"), "shop.mjs"], "transport": "tcp"})
    study = run_scan(scenario.located(tmp_path), steps=400, max_findings=1, out=tmp_path / "study")
    assert [(each.kind, each.signature.code) for each in study.findings] == [
        ("crash", "shop.mjs:3")
    ]


def test_patterns_can_be_added_and_ignored_as_expressions_or_as_pasted_text():
    table = {"errors": "^OOPS", "ignore": ["size() = 2", r"audio\.gd:\d+"]}
    oracle = ErrorOracle(Scenario(game={"python": "a.py:B"}, scan=table))
    text = "OOPS a\nERROR: out (size() = 2)\nERROR: b\n   at: f (res://audio.gd:3)\nERROR: c"
    assert [fault.message for _, fault in oracle.after_output(Inputs(), text)] == [
        "OOPS a",
        "ERROR: c",
    ]


def test_moves_that_were_taken_back_still_lead_to_their_error():
    a, b, c, d, e = map(Move, "abcde")
    outcome = Outcome(
        Ending.TRUNCATED, played=(a, e), branches=(Branch(1, (b, c)), Branch(1, (d,)))
    )
    ways = [outcome.moves_up_to(count) for count in range(6)]
    assert ways == [
        *(((), False), ((a,), False), ((a, b), True), ((a, b, c), True)),
        *(((a, d), True), ((a, e), False)),
    ]


def noisy(folder, **tables):
    setup = {"fixed": False} | tables.pop("setup", {})
    return Scenario(game={"python": f"{LEVELS}:Noisy"}, setup=setup, **tables).located(folder)


def by_message(study):
    return {
        each.fault.message[:17]: [move.action for move in each.actions] for each in study.findings
    }


@pytest.mark.slow
def test_errors_at_the_start_are_shown_once_and_hide_nothing(tmp_path):
    file = tmp_path / "noisy.toml"
    text = f"[game]\npython = '{LEVELS}:Noisy'\n[setup]\nfixed = false\n"
    file.write_text(text)
    study = run_scan(file, steps=6000, out=tmp_path / "study")
    assert len(study.findings) == 4
    assert all(each.kind == "error" and each.recurs for each in study.findings)
    assert by_message(study) == {
        "ERROR: No audio d": [],
        "ERROR: Missing fo": [],
        "SCRIPT ERROR: The": ["OPEN", "THROW", "CLOSE"],
        "throw.c:12:5: run": ["LOOK", "THROW"],
    }

    file.write_text(text.replace("false", "true"))
    checks = run_check(study.folder / "findings", runs=100)
    statuses = {json.loads(c.path.read_text())["fault"]["message"][:6]: c.status for c in checks}
    assert statuses == {"ERROR:": "present", "SCRIPT": "fixed", "throw.": "present"}


@pytest.mark.slow
def test_hunts_and_maps_report_errors_too_and_the_doctor_mentions_them(tmp_path):
    quiet = {"ignore": ["audio", "font", "overflow"]}
    scenario = noisy(
        tmp_path,
        setup={"level": {"min": 0, "max": 1}},
        scan=quiet,
        goal={"when": "last == 'nothing'"},
        map={"script": ["WAIT", "OPEN", "THROW", "CLOSE"]},
    )
    for name, run in {"hunt": run_hunt, "map": run_map}.items():
        study = run(scenario, runs=400, out=tmp_path / name)
        assert by_message(study) == {"SCRIPT ERROR: The": ["OPEN", "THROW", "CLOSE"]}
    (log,) = (each for each in examine(noisy(tmp_path)) if each.topic == "log")
    assert log.status == "remark"
    assert "No audio device" in log.text


BRIDGE = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        print(json.dumps({"protocol": 1, "actions": ["A", "B"]}), flush=True)
        continue
    x = 0 if request["op"] == "reset" else x + (request["action"] == "A")
    print("chatter " * 500, file=sys.stderr)
    print(json.dumps({"state": {"x": x}, "errors": ["too far"] * (x == 9)}), flush=True)
"""


def test_a_bridge_reports_an_error_amid_much_chatter(tmp_path):
    scenario = Scenario(game={"command": [sys.executable, "-c", BRIDGE]}).located(tmp_path)
    study = run_scan(scenario, steps=3000, max_findings=1, out=tmp_path / "study")
    assert by_message(study) == {"ERROR: too far": ["A"] * 9}
    assert study.status.stop_reason == "max_findings"
