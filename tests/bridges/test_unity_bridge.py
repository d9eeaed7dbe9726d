"""Unity cannot run in CI, so its component is built and run against a stand-in."""

import pytest

from uncheese.connect.init import BRIDGES


@pytest.fixture
def build_player(build, probes, tmp_path):
    sources = [BRIDGES / "csharp" / f"{name}.cs" for name in ("Uncheese", "UnityBridge")]
    sources += [BRIDGES / "csharp/UnityAdapter.cs", probes / "UnityStandIn.cs"]

    def player(symbols):
        build(tmp_path, "mcs", "-warnaserror", f"-define:{symbols}", "-out:player.exe", *sources)
        return tmp_path / "player.exe"

    return player


def test_it_reloads_the_scene_and_lets_frames_pass(build_player, connect, capfd):
    player = build_player("UNITY_5_3_OR_NEWER;DEVELOPMENT_BUILD")
    game = connect(["mono", player.name], player.parent)
    assert game.info.step_seconds == pytest.approx(0.1)
    assert game.reset(7, {"start_x": 3}).state == {"x": 3}
    assert game.step("RIGHT", {}).state == {"x": 4}
    game.reset(8, {"scene": "Cave"})
    assert capfd.readouterr().out.splitlines() == [
        *("seed 7", "load Assets/First.unity", "frame", "frame"),
        *["frame"] * 5,
        *("seed 8", "load Cave", "frame", "frame"),
    ]


def test_a_release_build_holds_none_of_it(build_player):
    assert b"TcpClient" not in build_player("UNITY_5_3_OR_NEWER").read_bytes()
