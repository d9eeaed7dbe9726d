import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.patches.builds import PROBLEMS
from uncheese import Move, Scenario, UsageError, run_hunt
from uncheese.report import words
from uncheese.runs import merged
from uncheese.study.move_text import inputs_in

VALUES = st.one_of(
    st.integers(-99, 99),
    st.floats(-99, 99).map(lambda number: round(number, 3)),
    st.sampled_from(["bow", "long sword", True, None, [1, 2], {"x": 1, "y": 2}]),
)
MOVES = st.one_of(
    st.builds(
        Move,
        st.sampled_from(["A", "box2", "BUY ORE", "USE(potion)"]),
        hold=st.sampled_from([1, 1, 12]),
    ),
    st.builds(Move, st.just("AIM"), st.dictionaries(st.sampled_from(["x", "with"]), VALUES)),
    st.builds(Move, index=st.integers(0, 9)),
)


@settings(derandomize=True, max_examples=150)
@given(st.lists(st.tuples(st.lists(MOVES, max_size=3), st.integers(1, 3)), max_size=3))
def test_it_reads_what_uncheese_prints(chunks):
    moves = tuple(move for chunk, times in chunks for move in chunk * times) * 2
    assert merged(inputs_in(words.actions(moves)).actions) == merged(moves)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "UP x 2, GO",
            "UP x2; GO",
            "UPx2\r\nGO",
            "UP\rUP\rGO",
            "UP*2\tGO",
            "UP \u00d7 2 \u2192 GO",
        ),
        *("2x UP -> GO", "2 x UP\nGO", "UP 2 times, GO", "UP (x2), GO", "UP X 2, GO,"),
        *("[UP] x 2, GO  # then jump", "1. UP\n2. UP\n3. GO", "- UP 2x\n- GO"),
        "Found 1 exploit.\n\n1. Exploit: UP x 2, GO\n   24 of 24 runs (95% interval 80% to 100%)",
        "      Best nearby: UP x 2, GO; 24 of 24 runs (95% interval 80% to 100%).",
    ],
)
def test_it_reads_what_people_type(text):
    assert [move.action for move in inputs_in(text).actions] == ["UP", "UP", "GO"]


def test_a_summary_gives_its_parameters_too():
    assert inputs_in("2. Bug: GO\n   with x=1.5, bow=long\n").parameters == {
        "x": 1.5,
        "bow": "long",
    }


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("(UP, GO x 2", "nothing closes"),
        ("UP), GO", "nothing opens"),
        ("((UP x 9999) x 9999) x 9999", "over 100,000 actions"),
        ("AIM(x=0,5)", "decimals with a point"),
        ("UP for 0", "a hold must be"),
        ("1. Exploit: UP\n2. Exploit: GO", "2 findings"),
    ],
)
def test_it_refuses_what_is_unclear(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        inputs_in(text)


def test_a_name_that_the_game_never_offers_is_refused(tmp_path):
    scenario, report = PROBLEMS["shop"].lay_out(tmp_path), tmp_path / "report.txt"
    report.write_text("(BUY, SEL) x 3")
    with pytest.raises(UsageError, match=r"never offered 'SEL' .* Did you mean 'SELL'"):
        run_hunt(scenario, start_from=report, runs=100, out=tmp_path / "study", workers=1)
    report.write_text("SELL, (BUY, SELL) x 3")  # the first is not legal yet, which is no mistake
    study = run_hunt(scenario, start_from=report, runs=40, out=tmp_path / "study", workers=1)
    assert "met the goal in 30 of 30 runs" in study.results.notes[0]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1. Soft-lock: A, B\n   on seed 3", "AB"),
        ("2. Bug in_debt: B x 2", "BB"),
        ("Lead, loop, not confirmed: C, then again and again: A, B", "C" + "AB" * 5),
    ],
)
def test_a_scans_finding_can_be_pasted(text, names):
    assert "".join(move.action * move.hold for move in inputs_in(text).actions) == names


ODD_NAMES = [
    *("gold->gem", "a=>b", "a \u2192 b", "yes, sir", "a;b", "a\tb", "1,2", ",", "*", "(", ":)"),
    *("BET x 2", "2x BET", "BETx2", "BET (x2)", "(BET)", "[BET]", "(1, 2)", "AIM(x=1)", "legal[0]"),
    *("WAIT for 3", "slot #1", "- BET", "1. BET", "1. Attack: bow", '"hi"', "buy if cheap"),
]


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_name_that_the_game_offers_wins_over_any_syntax(name):
    odd, bet, names = Move(name), Move("BET"), [name, "BET", "gold", "gem"]
    for text, moves in {
        f"{name}\r\nBET\r\n{name}": [odd, bet, odd],
        f"BET, {name} x 2 -> BET  # twice": [bet, odd, odd, bet],
        f"({name}; BET) x 2, 2x {name}": [odd, bet, odd, bet, odd, odd],
        f"- {name}(at=[1,2]) for 3": [Move(name, {"at": [1, 2]}, hold=3)],
        f"1. Exploit: BET, {name}\n   with at=[1,2]": [bet, odd],
    }.items():
        assert list(inputs_in(text, names).actions) == moves, text
    first, second = inputs_in(f"each turn: {name} when hp < 3; else BET after {name}", names).policy
    assert (first.move, second.move, second.condition) == (odd, bet, f"last == {name!r}")


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("a->b->c, a->b", ["a->b->c", "a->b"]),
        ('"a"->"b", a -> b', ["a", "b", "a", "b"]),
        ("2 x 2, a->b (x2)", ["2", "2", "a->b", "a->b"]),
        ("big a->b, a->bc", ["big a", "b", "a", "bc"]),
    ],
)
def test_only_a_whole_name_wins_and_the_longest(text, actions):
    moves = inputs_in(text, ["a", "b", "2", "a->b", "a->b->c"]).actions
    assert [move.action for move in moves] == actions


FORGE = """
NAMES = ["{dig}", "ore->gold", "gold->gem", "SELL x 2"]

class Forge:
    def reset(self, seed, setup):
        self.stage = 0
        return {"stage": 0}

    def step(self, action, args):
        self.stage += NAMES.index(action) == self.stage
        return {"stage": self.stage}

class Listed(Forge):
    actions = NAMES

class Unlisted(Forge):
    def legal(self):
        return NAMES[: self.stage + 1]
"""


@pytest.mark.parametrize("game", ["Listed", "Unlisted"])
def test_a_hunt_reads_its_files_with_the_games_names(tmp_path, game):
    (tmp_path / "forge.py").write_text(FORGE)
    after, tip = tmp_path / "after.txt", tmp_path / "tip.txt"
    after.write_text("{dig}")
    tip.write_text("ore->gold->gold->gem\nSELL x 2\n")
    scenario = Scenario(game={"python": f"forge.py:{game}"}, goal={"when": "stage == 4"})
    study = run_hunt(
        scenario.located(tmp_path), start_from=tip, after=after, runs=40, out=tmp_path / "study"
    )
    assert study.spec.after.action_names == ["{dig}"]
    assert study.spec.starts[0].actions == tuple(map(Move, ["ore->gold", "gold->gem", "SELL x 2"]))
    assert "met the goal in 30 of 30 runs" in study.results.notes[0]
