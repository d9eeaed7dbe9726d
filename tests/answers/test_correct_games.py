import pytest

from benchmarks.answers import studies

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", studies.games_in("correct"))
def test_a_correct_game_has_no_finding(name, tmp_path):
    assert studies.scanned("correct", name, tmp_path) == []
