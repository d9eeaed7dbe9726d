import subprocess

import pytest

from uncheese import run_scan


@pytest.fixture
def scan(tmp_path):
    """Writes a Python game and its scenario, and scans it."""
    studies = iter(range(100))

    def run(source=None, table="", **options):
        if source is not None:
            (tmp_path / "game.py").write_text(source)
            (tmp_path / "s.toml").write_text(f'[game]\npython = "game.py:Game"\n{table}')
        options = {"steps": 3000, "workers": 1, "out": tmp_path / f"s{next(studies)}"} | options
        return run_scan(tmp_path / "s.toml", **options)

    return run


@pytest.fixture
def git(need, tmp_path):
    def run(*arguments):
        person = "-c", "user.name=A", "-c", "user.email=a@example.com"
        subprocess.run([need("git"), *person, *arguments], cwd=tmp_path, check=True)

    run("init", "--quiet", "--initial-branch", "main")
    return run
