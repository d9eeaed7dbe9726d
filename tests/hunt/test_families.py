"""Patterns over the names of actions, and the families that a search sees among names."""

import pytest

from uncheese.hunt.policies.families import patterns_among
from uncheese.patterns import fitting, unmet
from uncheese.scenario.conditions import with_words

DRAGS = ('drag "Big Hit" 2 to Bat', 'drag "Zap" to Bat', 'drag "Zap" to Crab', "wait")


@pytest.mark.parametrize(
    ("like", "fits"),
    [
        ("*", {"A.B": {}, "AxB": {}, "A_2_B": {}}),
        ("A.*", {"A.B": {}}),
        ("{x}_*_{y}", {"A_2_B": {"x": "A", "y": "B"}}),
        ("A", {}),
    ],
)
def test_a_pattern_fits_whole_names_and_has_no_other_marks(like, fits):
    assert fitting(like, ("A.B", "AxB", "A_2_B")) == fits


def test_a_pattern_with_too_many_wildcards_is_refused_at_once():
    with pytest.raises(ValueError, match="the limit"):
        fitting("*a" * 30, ("a" * 200,))


def test_a_pattern_is_met_by_any_name_that_fits():
    assert unmet(["drag *", "click *", "wait", "jump"], DRAGS) == {"click *", "jump"}


def test_families_keep_a_quoted_name_whole():
    assert patterns_among(DRAGS) == ["drag * to *", 'drag "Zap" to *', "drag * to Bat"]


def test_a_word_is_filled_in_but_not_inside_a_text_or_a_field():
    condition = "foe[x].x > 1 and pose != 'x' and weak == x"
    assert with_words(condition, ("x", "ORE")) == "foe.ORE.x > 1 and pose != 'x' and weak == 'ORE'"
