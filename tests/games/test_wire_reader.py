"""What the wire reader makes of good, sloppy and broken output."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uncheese import InvalidSetup
from uncheese.games.interface import GameFault, StepResult
from uncheese.games.transports import Transport
from uncheese.games.wire import MAX_LINE_BYTES, Wire

HELLO = b'{"protocol": 1, "actions": ["A", "B"]}\n'


def hearing(output, requests=None):
    return Wire(Transport(io.BytesIO(output), requests or io.BytesIO(), None))


def test_it_asks_as_the_protocol_says():
    requests = io.BytesIO()
    wire = hearing(HELLO + b'{"state": {}}\n' * 2, requests)
    wire.reset(7, {"level": "café"})
    wire.step("A", {"power": 0.5})
    assert [json.loads(line) for line in requests.getvalue().splitlines()] == [
        {"op": "hello", "protocol": 1},
        {"op": "reset", "seed": 7, "setup": {"level": "café"}},
        {"op": "step", "action": "A", "args": {"power": 0.5}},
    ]


@pytest.mark.parametrize(
    "reply",
    [
        b'{"state": {"x": 1}}\r\n',
        b'\xef\xbb\xbf  {"state": {"x": 1}}\n',
        b'{"state": {"x": 1}, "unknown": 5}\n',
        b'{"state": {"x": 1}, "error": "", "invalid": null, "legal": null, "done": null}\n',
        b'Loading\n\n\xff\xfe\n[1]\n{oops\n{"level": "info"}\n{"state": {"x": 1}}\n',
    ],
)
def test_sloppy_replies_are_understood(reply):
    assert hearing(HELLO + reply).reset(1, {}) == StepResult({"x": 1}, ("A", "B"), False)


def test_other_lines_go_to_the_log(capsys):
    hearing(b"Engine 4.1\n" + HELLO)
    assert capsys.readouterr().out == "Engine 4.1\n"


def test_a_game_with_open_ended_moves_sends_them():
    wire = hearing(b'{"protocol": 1}\n{"state": {}, "legal": ["e4"]}\n{"state": {}}\n')
    assert wire.reset(1, {}).legal == ("e4",)
    with pytest.raises(GameFault, match='neither "actions"'):
        wire.step("e4", {})


@pytest.mark.parametrize("reason", ["in a wall", ""])
def test_an_invalid_start(reason):
    with pytest.raises(InvalidSetup):
        hearing(HELLO + json.dumps({"invalid": reason}).encode() + b"\n").reset(1, {})


@pytest.mark.parametrize(
    ("output", "complaint"),
    [
        (b"", "closed its connection"),
        (b'{"protocol": 2}\n', "protocol 2, not 1"),
        (b'{"protocol": 1, "actions": "A"}\n', "a list of strings"),
        (b'{"protocol": 1, "step_seconds": NaN}\n', "step_seconds"),
        (HELLO + b'{"error": "no such level"}\n', "reported an error: no such level"),
        (HELLO + b'{"error": ""}\n', "reported an error"),
        (HELLO + b'{"state": [1]}\n', "must be a JSON object"),
        (HELLO + b'{"state": {}, "done": "yes"}\n', "true or false"),
        (HELLO + b'{"state": {}, "legal": [1]}\n', "a list of strings"),
        (HELLO + b'{"state": {"x": 1,5}}\n', "broken JSON"),
        (HELLO + b'{"state": {"x": 1', "closed its connection"),
        pytest.param(HELLO + b'{"state": ' + b"[" * 99_999 + b"\n", "broken JSON", id="deep"),
        pytest.param(HELLO + b"x" * (MAX_LINE_BYTES + 9), "16,000,000 bytes", id="endless"),
    ],
)
def test_broken_replies_are_named(output, complaint):
    with pytest.raises(GameFault, match=complaint):
        hearing(output).reset(1, {})


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
keys = ["protocol", "actions", "step_seconds", "state", "legal", "done", "error", "invalid"]
replies = st.builds(
    lambda sound, noise: json.dumps(sound | noise).encode(),
    st.sampled_from([{}, {"protocol": 1}, {"state": {"x": 1}}]),
    st.dictionaries(st.sampled_from(keys), values, max_size=2),
)
mangled = st.builds(
    lambda line, at, cut, junk: line[:at] + junk + line[at + cut :],
    replies,
    st.integers(0, 30),
    st.integers(0, 9),
    st.binary(max_size=4),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.booleans(), st.lists(replies | mangled | st.binary(), max_size=4))
def test_any_output_gives_a_sound_view_or_a_clear_error(greets, lines):
    try:
        wire = hearing(HELLO * greets + b"".join(line + b"\n" for line in lines))
        view = wire.reset(1, {})
        while True:
            assert isinstance(view.state, dict) and isinstance(view.done, bool)
            assert all(isinstance(action, str) for action in view.legal)
            view = wire.step("A", {})
    except InvalidSetup:
        pass
    except GameFault as fault:
        assert str(fault).startswith(("the game", "a reply", '"step_seconds"'))
        assert len(str(fault)) < 600
