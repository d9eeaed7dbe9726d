import os
import shutil

import pytest


@pytest.fixture(scope="session", autouse=True)
def own_study_key(tmp_path_factory):
    """Keeps the key that marks studies as the user's own out of the user's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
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
