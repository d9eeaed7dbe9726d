import gc
import os
import shutil

import pytest

collect_ignore = [] if os.name == "nt" else ["runner/test_windows.py"]

SLOWEST = {
    *("test_patched_games", "test_correct_games", "test_godot_studies", "test_pointer"),
    *("test_auto_hunt", "test_scans", "test_earned", "test_cluster", "test_kills", "test_readme"),
    *("test_tutorial", "test_kinds_of_page", "test_report_page", "test_check", "test_resuming"),
}


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """Keeps keys and copies of projects out of the user's home, and windows off their screen."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path_factory.mktemp("local")))
        patch.delenv("DISPLAY", raising=False)
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        yield


@pytest.fixture(scope="session")
def need():
    """Returns a program's path. Without it a user's test skips, and CI fails."""

    def find(program):
        path = shutil.which(program)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def godot4(need):
    return need(os.environ.get("GODOT", "godot"))


def pytest_collection_modifyitems(items):
    """Puts the slowest files first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.stem not in SLOWEST)


def pytest_collection_finish():
    """Spares the searches from collections that go through every library that any test imports."""
    gc.freeze()
    gc.set_threshold(10_000)
