"""Only the game that was invited gets in. Every socket here is the test's own, on loopback."""

import json
import os
import queue
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from tests.games.support import LOCK_COMMAND, Notices, answer_of, lines_of, make_lock, wait_until
from uncheese import GameUnusable, UsageError, run_hunt
from uncheese.games.interface import GameFault
from uncheese.games.transports import MAX_STRANGERS, Socket


def settings_in(invitation):
    return dict(re.findall(r"(UNCHEESE_\w+)=(\w+)", invitation))


class Door:
    """A transport that waits for its game."""

    def __init__(self, stack):
        invitations, self._stack = queue.SimpleQueue(), stack
        self._transport = stack.enter_context(ThreadPoolExecutor(1)).submit(
            Socket.attach, invitations.put
        )
        self.settings = settings_in(invitations.get(timeout=30))

    def call(self):
        address = ("127.0.0.1", int(self.settings["UNCHEESE_PORT"]))
        return self._stack.enter_context(socket.create_connection(address, timeout=30))

    def assert_lets_the_game_in(self):
        game = self.call()
        game.sendall(json.dumps({"token": self.settings["UNCHEESE_TOKEN"]}).encode() + b"\r\n")
        with closing(self._transport.result(30)) as transport:
            transport.send(b"hello\n")
            assert game.recv(99) == b"hello\n"


@pytest.fixture
def door():
    with ExitStack() as stack:
        yield Door(stack)


@pytest.mark.parametrize(
    "greeting",
    [b'{"token": "0123"}\n', '{"token": "é"}\n'.encode(), b'{"token": 5}\n', b"[]\n", b"x" * 2048],
    ids=["wrong", "accented", "number", "list", "endless"],
)
def test_a_caller_without_the_token_is_told_nothing(door, greeting):
    stranger = door.call()
    stranger.sendall(greeting)
    heard = stranger.recv(99)
    door.assert_lets_the_game_in()
    assert heard == b""


def test_silent_strangers_do_not_keep_the_game_out(door):
    strangers = [door.call() for _ in range(MAX_STRANGERS + 5)]
    door.assert_lets_the_game_in()
    assert {stranger.recv(99) for stranger in strangers} == {b""}


def test_a_game_that_exits_before_it_connects(tmp_path):
    with pytest.raises(GameFault, match="exited with status 4 before it connected"):
        Socket.launch([sys.executable, "-S", "-c", "raise SystemExit(4)"], tmp_path)


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(GameUnusable, match=r"there is no program '\./nothing'"):
        Socket.launch(["./nothing"], tmp_path)


@pytest.mark.slow
def test_two_studies_at_once_do_not_meet(tmp_path):
    def hunt(code):
        scenario = make_lock(tmp_path / code, "tcp", code=code)
        return run_hunt(scenario, out=tmp_path / code / "study", runs=600, workers=1)

    with ThreadPoolExecutor(2) as threads:
        studies = list(threads.map(hunt, ["ABC", "CDB"]))
    found = ["".join(move.action for move in study.findings[0].actions) for study in studies]
    assert found == ["ABC", "CDB"]


@pytest.mark.slow
def test_an_attached_game_is_never_restarted_and_gives_the_same_answer(tmp_path):
    scenario, notices = make_lock(tmp_path, "tcp"), Notices()
    with ThreadPoolExecutor(1) as threads:
        options = {"runs": 600, "attach": True, "listener": notices}
        attached = threads.submit(run_hunt, scenario, out=tmp_path / "attached", **options)
        settings = settings_in(wait_until(lambda: notices)[0])
        subprocess.run(LOCK_COMMAND, cwd=tmp_path, env=os.environ | settings, check=True)
    assert len(lines_of(tmp_path / "starts.txt")) == 1
    assert "The game was attached" in attached.result().status.remarks[-1]
    launched = run_hunt(scenario, out=tmp_path / "launched", runs=600, workers=2)
    assert answer_of(attached.result()) == answer_of(launched)


def test_a_python_game_cannot_be_attached(tmp_path):
    with pytest.raises(UsageError, match="--attach needs a `command` or `godot` game"):
        run_hunt(make_lock(tmp_path, "python"), out=tmp_path / "study", attach=True)
