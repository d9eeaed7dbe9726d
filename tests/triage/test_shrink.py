"""The shrinker and the ablation, against plain predicates."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.in_process import finish
from uncheese import Move, Scenario
from uncheese.buttons import pad_of
from uncheese.report import words
from uncheese.runs import GameInfo
from uncheese.search.plans import ActionSpace, Plan
from uncheese.triage.shrink import needed_actions, passes_for, shrink
from uncheese.triage.shrink_offers import without_buttons

THROW = {"args": {"power": {"min": 0, "max": 100}}, "hold": {"min": 2, "max": 40}}
SCENARIO = Scenario(game={"python": "no:Game"}, goal={"when": "won"}, actions={"T": THROW})
SPACE = ActionSpace(SCENARIO, GameInfo(tuple("ABCDT")))


def plan_of(letters):
    return Plan({}, tuple(map(Move, letters)))


def letters(plan):
    return "".join(move.action for move in plan.moves)


def predicate(holds, tried):
    def works(plan):
        yield from ()
        tried.append(plan)
        return plan if holds(plan) else None

    return works


def shrunk(plan, holds, tried=None, may_go_on=lambda: True):
    works = predicate(holds, [] if tried is None else tried)
    return finish(shrink(plan, passes_for(plan, SPACE), works, may_go_on))


def has_in_order(wanted, plan):
    rest = iter(letters(plan))
    return all(letter in rest for letter in wanted)


@settings(derandomize=True, database=None, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("ABCD"), st.booleans()), max_size=80))
def test_it_finds_exactly_the_moves_that_are_needed(marked):
    wanted = "".join(letter for letter, is_needed in marked if is_needed)
    plan = plan_of(letter for letter, _ in marked)
    assert letters(shrunk(plan, lambda each: has_in_order(wanted, each))) == wanted


@settings(derandomize=True, database=None, max_examples=150, deadline=None)
@given(
    st.lists(st.builds(Move, st.sampled_from("ABCD"), hold=st.integers(1, 30)), max_size=25),
    st.integers(),
)
def test_whatever_works_the_result_works_and_no_pass_improves_it(moves, salt):
    plan, tried = Plan({}, tuple(moves)), []

    def holds(each):
        return each == plan or random.Random(f"{salt} {each}").random() < 0.15

    result = shrunk(plan, holds, tried)
    assert holds(result) and len(result.moves) <= len(moves)
    assert not any(holds(each) for one in passes_for(plan, SPACE) for each in one(result))
    assert len(tried) == len(set(tried))


def test_with_little_patience_a_long_plan_that_is_all_needed_costs_few_tries():
    plan, tried = plan_of(random.Random(0).choices("ABCD", k=200)), []
    passes, works = passes_for(plan, SPACE), predicate(plan.__eq__, tried)
    assert finish(shrink(plan, passes, works, lambda: True, patience=1000)) == plan
    assert len(tried) < 100 < len([each for one in passes for each in one(plan)]) / 4


def test_moves_that_undo_each_other_go_together():
    def holds(plan):
        return letters(plan).count("A") == letters(plan).count("B") and has_in_order("CDC", plan)

    assert letters(shrunk(plan_of("CADBC"), holds)) == "CDC"


def test_values_get_round_and_holds_short_within_their_ranges():
    def holds(plan):
        return any(41 < move.args["power"] < 48 for move in plan.moves)

    result = shrunk(Plan({}, (Move("T", {"power": 43.2871}, 31),)), holds)
    assert result.moves == (Move("T", {"power": 43}, 2),)


def test_it_stops_when_told_and_keeps_what_it_has():
    plan, tried = plan_of("ABCD" * 10), []
    result = shrunk(plan, lambda each: len(each.moves) > 9, tried, lambda: len(tried) < 5)
    assert len(tried) == 5 and 9 < len(result.moves) < 40


def needed(text, holds):
    actions, works = tuple(dict.fromkeys(text)), predicate(lambda plan: holds(letters(plan)), [])
    names, _ = finish(needed_actions(plan_of(text), actions, SPACE, works, random.Random(0)))
    return "".join(names)


def test_an_action_that_only_saves_a_move_is_not_needed():
    def holds(text):
        return text.startswith("A") and text.count("B") + 2 * text.count("C") >= 8

    assert needed("ACBBBBBB", holds) == "AB"


def test_an_action_that_only_passes_time_is_not_needed():
    assert needed("ABB", lambda text: len(text) >= 3 and text[0] == "A" and text[1] != "X") == "A"


def test_one_of_two_tricks_is_needed_and_so_is_a_real_shortcut():
    assert needed("CBB", lambda text: text[:3] in ("CBB", "DBB")) == "CB"
    assert needed("AB", lambda text: "AB" in text or text.count("A") >= 15) == "AB"


def test_whole_buttons_go_at_once_and_waiting_takes_their_place():
    pad = pad_of(("wait", "right", "shoot", "right+shoot"))
    plan = Plan({}, (Move("right+shoot", hold=3), Move("shoot"), Move("click Play")))
    options = [words.actions(each.moves) for each in without_buttons(pad, plan)]
    assert options == [
        "wait x 4, click Play",
        "right x 3, wait, click Play",
        "shoot x 4, click Play",
    ]
