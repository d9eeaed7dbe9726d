import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorials_commands_do_what_it_says(tmp_path, need):
    scenario, said = tmp_path / "corner.toml", []
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    blocks = re.findall(r"```(\w*)\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL)
    for language, text in blocks:
        if language == "toml" and scenario.exists():
            scenario.write_text(scenario.read_text().replace("[setup]\n", f"[setup]\n{text}"))
        elif language == "toml":
            scenario.write_text(text)
        for line in text.splitlines() if language == "sh" else ():
            done = subprocess.run(
                [need("bash"), "-c", line],
                cwd=tmp_path,
                env={**os.environ, "PATH": path},
                capture_output=True,
                text=True,
            )
            promise = re.search(r"# exits with (\d): (\w+)", line)
            assert done.returncode == (int(promise[1]) if promise else 0), done.stdout + done.stderr
            assert not promise or promise[2] in done.stdout
            said.append(done.stdout)
    assert "No exploit found" in said[-2]
    assert "1 exploit gone" in said[-1]
