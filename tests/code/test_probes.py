"""Probes say truly which lines ran, in each language, and change nothing else."""

import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from uncheese import Scenario
from uncheese.errors import GameUnusable
from uncheese.games.godot.probing import BITS, bits_resource, probed
from uncheese.paths import BRIDGES
from uncheese.runner.pool import Pool
from uncheese.runs import Ending, Inputs, Move, Run
from uncheese.source import Script

PYTHON = '''\
import rules


class Game:
    """A docstring stays one."""

    actions = ["A", "B"]

    def reset(self, seed, setup):
        """So does this."""
        return {"doc": self.reset.__doc__}  # ran

    def step(self, action, args):
        if action == "B":  # ran
            import boss  # never
            return boss.fight()  # never
        elif action == "C":
            pass
        else:
            total = rules.add(  # ran
                1,  # ran
            )  # ran
        for _ in ():  # ran
            total = 0  # never
        try:  # ran
            match total:  # ran
                case 2:
                    return {"doc": self.reset.__doc__}  # ran
                case _:
                    total = 1  # never
        except ValueError:
            total = 2  # never
        return {}  # never
'''
C = """\
#define UNCHEESE_IMPLEMENTATION
#include "uncheese.h"
static int x;
static void left(void) {
    x -= 1; // never
}
static void right(void) {
    x += 1; // ran
}
int main(void) {
    const char *actions[] = {"A", "B", NULL};
    uncheese *u = uncheese_connect(actions, 0);
    while (uncheese_next(u)) {
        if (uncheese_pressed(u, "B"))
            left(); // never
        else
            right(); // ran
        uncheese_put_number(u, "x", x);
    }
}
"""
NODE = """\
import { serve } from "./uncheese.mjs";
let x = 0;
function left() {
  x -= 1; // never
}
class Quest {
  stage = 0;
  begin() {
    if (this.stage) {
      left(); // never
    }
    this.stage = 1; // ran
  }
  static end() {
    x = 0; // never
  }
}
serve({
  actions: ["A", "B"],
  reset() {
    x = 0; // ran
    new Quest().begin(); // ran
  },
  step(action) {
    if (action === "B") { // ran
      left(); // never
    } else {
      x += 1; // ran
    }
    if (x) return; // ran
    x = 7; // never
  },
  state: () => ({ x }), // ran
});
"""
BRIDGE = """\
import json, sys
for line in sys.stdin:
    op = json.loads(line)["op"]
    hello = {"protocol": 1, "actions": ["A"], "code": %s}
    print(json.dumps(hello if op == "hello" else {"state": {}, "ran": %s}), flush=True)
"""
GDSCRIPT = '''\
\ufeffextends SceneTree
signal hit(by: int)
enum Kind { A, B }
const TABLE := {"a": 1}
var level: int:
	get: return 3
	set(value):
		print("set")  # never
var late = func():
	return 1
class Inner:
	func twice(x: int) -> int: return 2 * x  # ran
@warning_ignore("unused_parameter") static func idle(x: int) -> void:
	pass
func pick(x: int) -> int:
	"""Says: nothing."""
	if x > 5:  # ran
		return 0  # never
	elif x < 0: return -1  # never
	for i: int in 2: x += i  # ran
	while x > 100:  # ran
		x -= 1  # never
	@warning_ignore("unused_variable")  # ran
	var unused = {  # ran
		"match": 1,  # ran
	}  # ran
	match x:  # ran
		0, 1: return 1  # never
		{"a": 1}:
			return 2  # never
		var other when other > 2:
			var f = func(y):  # ran
				return y  # ran
			return [x].map(func(y):  # ran
				return f.call(y)
			)[0]
	return 9  # never
func _init():
	print(pick(2), level, Inner.new().twice(2), late.call())  # ran
	var bits = load("res://addons/uncheese/ran.tres")  # ran
	print(range(bits.get_size().x).filter(func(at): return bits.get_bit(at, 0)))  # ran
	quit()  # ran
'''


def play(folder, **game):
    with closing(Pool(Scenario(game=game).located(folder), 1)) as pool:
        info = pool.start().result()
        return info.code, pool.submit(
            Run(Inputs(actions=(Move("A"),) * 3), 0, observe=True)
        ).result()


def assert_marked(script, ran):
    """Holds a script's coverage to the words at the ends of its lines."""
    blocks = script.blocks_by_line()
    for number, line in enumerate(script.lines, 1):
        if (word := line.rpartition(" ")[2]) in ("ran", "never"):
            assert number in blocks, line
            assert any(each in ran for each in blocks[number]) == (word == "ran"), line


def test_python_has_its_lines_marked_and_counts_what_is_never_imported(tmp_path):
    (tmp_path / "game.py").write_text(PYTHON)
    (tmp_path / "rules.py").write_text("import json\ndef add(x): return x + 1  # ran\n")
    (tmp_path / "boss.py").write_text("def fight():\n    return {}  # never\n")
    (tmp_path / "tool.py").write_text("def unrelated():\n    return 1\n")
    code, outcome = play(tmp_path, python="game.py:Game")
    assert [each.file for each in code.scripts] == ["boss.py", "game.py", "rules.py"]
    for script in code.scripts:
        assert_marked(script, outcome.ran)
    assert outcome.readings.texts.popitem()[1] == "So does this."
    assert outcome.begun[0] and outcome.begun[1:] == (frozenset(),) * 2
    assert not list(tmp_path.rglob("*.pyc"))  # which would hold the probes
    unprobed = play(tmp_path, python="game.py:Game", coverage=False)
    assert unprobed[0] is None and unprobed[1].digest == outcome.digest


def test_a_packages_code_is_only_what_could_be_imported_from_it(tmp_path):
    never = "def never():\n    return 1\n"
    files = {"game.py": PYTHON, "rules/__init__.py": "def add(x): return 2\n"}
    files |= {f"rules/{inner}/more.py": never for inner in ("boss", ".venv", "old-2", "tests")}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    code, _ = play(tmp_path, python="game.py:Game")
    listed = [each.file for each in code.scripts]
    assert listed == ["game.py", "rules/__init__.py", "rules/boss/more.py"]


def test_a_python_game_fails_at_its_own_line(tmp_path):
    (tmp_path / "game.py").write_text(PYTHON)
    (tmp_path / "rules.py").write_text("def add(x):\n    if x:\n        return 1 / 0\n")
    _, outcome = play(tmp_path, python="game.py:Game")
    assert outcome.hits[0].signature.code == "rules.py:3 in add: return 1 / 0"


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
def test_c_and_cpp_have_their_lines_marked_with_the_flags(compiler, need, tmp_path):
    shutil.copy(BRIDGES / "c/uncheese.h", tmp_path)
    (tmp_path / "game.c").write_text(C)
    command = [need(compiler), "-Wall", "-Wextra", "-Werror", "game.c", "-o", "game"]
    flags = ["-DUNCHEESE_COVERAGE", "-fsanitize-coverage=trace-pc"]
    subprocess.run([*command, *flags, "-gdwarf-4"], cwd=tmp_path, check=True)
    code, outcome = play(tmp_path, command=["./game"], transport="tcp")
    (script,) = code.scripts
    assert_marked(script, outcome.ran)
    ran = {each.function.name.partition("(")[0] for each in code.functions_with(outcome.ran)}
    assert ran == {"main", "right"} and len(code.functions) == 3
    subprocess.run([*command, *flags, "-gdwarf-5"], cwd=tmp_path, check=True)
    with pytest.raises(GameUnusable, match="Add -gdwarf-4"):
        play(tmp_path, command=["./game"], transport="tcp")


def test_node_has_its_lines_marked_with_the_flag(need, tmp_path):
    shutil.copy(BRIDGES / "node/uncheese.mjs", tmp_path)
    shutil.copy(BRIDGES / "node/coverage.mjs", tmp_path / "uncheese_coverage.mjs")
    (tmp_path / "game.mjs").write_text(NODE)
    command = [need("node"), "--import", "./uncheese_coverage.mjs", "game.mjs"]
    code, outcome = play(tmp_path, command=command, transport="tcp")
    (script,) = code.scripts
    assert_marked(script, outcome.ran)
    unrun = set(code.functions) - code.functions_with(outcome.ran)
    assert {each.function.name for each in unrun} == {"left", "end"} and len(code.functions) == 6
    assert play(tmp_path, command=[command[0], "game.mjs"], transport="tcp")[0] is None


def test_any_bridge_may_send_what_ran_and_is_told_what_is_wrong_with_that(tmp_path):
    def with_bridge(code, ran):
        (tmp_path / "bridge.py").write_text(BRIDGE % (code, ran))
        return play(tmp_path, command=[sys.executable, "bridge.py"])

    functions = [{"name": "f", "first": 1, "last": 2}, {"name": "g", "first": 3, "last": 4}]
    listed = [{"file": "a.lua", "functions": functions, "lines": [2, 4]}]
    code, outcome = with_bridge(listed, ["a.lua:4", "unlisted.lua:1"])
    assert [each.name for each in code.functions_with(outcome.ran)] == ["g in a.lua"]
    outcome = with_bridge(listed, [4])[1]
    assert outcome.ending is Ending.CRASH and "a list of strings" in outcome.fault.message
    with pytest.raises(GameUnusable, match=r"code\.0\.file"):
        with_bridge([{}], [])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_gdscript_compiles_with_its_probes_and_has_its_lines_marked(newline, godot4, tmp_path):
    script = Script("t.gd", GDSCRIPT)
    source = probed(GDSCRIPT.replace("\n", newline), script, 0)
    assert source.count("\n") == GDSCRIPT.count("\n")
    (tmp_path / "t.gd").write_bytes(source.encode())
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / BITS).parent.mkdir(parents=True)
    (tmp_path / BITS).write_text(bits_resource(len(script.blocks)))
    command = [godot4, "--headless", "-s", "t.gd"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    *_, printed, bits = done.stdout.splitlines()
    assert printed == "3341", done.stderr
    blocks = list(script.blocks)
    assert_marked(script, {blocks[int(bit)] for bit in bits.strip("[]").split(",")})
    assert [each.name for each in script.functions] == ["Inner.twice", "idle", "pick", "_init"]
