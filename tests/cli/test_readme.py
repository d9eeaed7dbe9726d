import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def test_every_command_in_the_readme_runs_as_typed(tmp_path, need, godot4):
    (tmp_path / "run.py").symlink_to(ROOT / "run.py")
    shutil.copytree(ROOT / "examples/godot4-2d", tmp_path / "examples/godot4-2d")
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", readme, re.DOTALL))
    given = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        # Or the tests would run this one again, for ever.
        "PYTEST_ADDOPTS": "tests/stats/test_rates.py -p no:cacheprovider",
    }
    done = subprocess.run(
        [need("bash"), "-e", "-c", script],
        cwd=tmp_path,
        env=os.environ | given,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for promise in ("To see all three, open", " passed", "at level.gd:19 in", "The game is ready."):
        assert promise in done.stdout
