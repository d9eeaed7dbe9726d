import os
import shutil

import pytest


@pytest.fixture(scope="session")
def need():
    """Returns a program's path. Without it a user's test skips, and CI fails."""

    def find(program):
        path = shutil.which(program)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
        return path

    return find
