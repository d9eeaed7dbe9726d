import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def lay_out(tmp_path):
    """Writes the scenario of one of these games, with a setup that stands for its build."""
    (tmp_path / ".git").mkdir()
    shutil.copy(Path(__file__).with_name("games.py"), tmp_path)

    def write(game, tables="", **setup):
        lines = (f"{name} = {_as_toml(value)}" for name, value in setup.items())
        file = tmp_path / "scenario.toml"
        file.write_text("\n".join([f'[game]\npython = "games.py:{game}"\n[setup]', *lines, tables]))
        return file

    return write


def _as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {each}" for name, each in value.items()) + "}"
    return json.dumps(value)
