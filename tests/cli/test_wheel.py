import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_has_all_that_it_needs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    package = tmp_path / "site" / "uncheese"

    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(package.parent)}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert python("-c", "import uncheese; print(uncheese.__file__)").startswith(str(package))
    assert (package / "py.typed").exists() and (package / "bridges" / "c" / "uncheese.h").exists()
    scenario = package / "soccer" / "scenarios" / "corner-hunt.toml"
    python("-m", "uncheese", "hunt", scenario, "--runs", "60", "--out", "study")
    assert (tmp_path / "study" / "report.html").stat().st_size > 10_000
