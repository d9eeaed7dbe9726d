import pytest

from benchmarks.answers import studies

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", studies.games_in("patched"))
def test_half_a_fix_fails_and_a_whole_one_passes(name, tmp_path):
    statuses = studies.checked(name, tmp_path)
    assert "fixed" not in statuses["half"] and set(statuses["fixed"]) == {"fixed"}
