import os
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def copy_of(godot4, tmp_path_factory):
    def copy(name):
        source = own if (own := Path(__file__).parent / name).is_dir() else EXAMPLES / name
        return Path(shutil.copytree(source, tmp_path_factory.mktemp("game") / name))

    return copy


@pytest.fixture
def display(need, monkeypatch):
    """A screen of its own, which takes no calls over the network."""
    reader, writer = os.pipe()
    command = [need("Xvfb"), "-displayfd", str(writer), "-screen", "0", "1280x720x24"]
    with subprocess.Popen([*command, "-nolisten", "tcp"], pass_fds=[writer]) as server:
        os.close(writer)
        with os.fdopen(reader) as number:
            monkeypatch.setenv("DISPLAY", f":{number.readline().strip()}")
        yield
        server.terminate()
