"""A study on Dask gives what it gives on local workers, whatever happens to the machines."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from tests.games.support import make_lock
from uncheese import UsageError, run_hunt
from uncheese.runner.cluster.tls import Tls

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def seen(need, tmp_path_factory):
    """What a scene of private_cluster.py saw."""
    pytest.importorskip("distributed")
    need("openssl")
    isolated = [need("unshare"), "--map-root-user", "--net"]
    isolated += ["sh", "-c", '"$0" link set lo up && exec "$@"', need("ip")]
    if subprocess.run([*isolated, "true"]).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no network namespace can be made")
    folder = tmp_path_factory.mktemp("cluster")
    with (folder / "log").open("w") as log:
        subprocess.run(
            [*isolated, sys.executable, "-m", "tests.overnight.private_cluster", folder],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)},
            stdout=log,
            stderr=log,
            timeout=600,
        )

    def read(scene):
        file = folder / f"{scene}.pickle"
        assert file.exists(), (folder / "log").read_text()[-5000:]
        return pickle.loads(file.read_bytes())

    return read


def test_two_workers_give_the_local_answer_and_keep_their_games_alive(seen):
    local, on_cluster, starts_here, starts_there, left = seen("calm")
    assert local[0]["findings"] and on_cluster == local
    # Only a proof restarts games: for its first runs, whose number follows the time of a start.
    assert 0 < starts_here < local[1] / 10 and 0 < starts_there < local[1] / 5
    assert left == []


def test_a_check_gives_the_local_verdicts(seen):
    verdicts, left = seen("checking")
    assert [each.status for each in verdicts[::2]] == ["moved", "fixed", "present"]
    assert verdicts[1::2] == verdicts[::2] and left == []


def test_a_client_without_the_right_certificate_or_address_is_told_so(seen):
    errors, has_made_a_study = seen("strangers")
    for status, message in errors.values():
        assert status == 2 and message.startswith("--cluster") and "address" in message
    assert not has_made_a_study


def test_a_killed_study_leaves_no_game_on_the_machines_and_resumes(seen):
    assert seen("killed_study") == ([], 40)


def test_a_worker_killed_halfway_changes_nothing(seen):
    local, on_cluster, notices, left = seen("lost_machine")
    assert local[0]["regions"] and on_cluster == local
    assert sum("has left the cluster" in notice for notice in notices) == 2
    assert left == []


def test_machines_may_leave_and_join(seen):
    on_cluster, notices, starts_of_the_copy = seen("changing_machines")
    assert on_cluster == seen("calm")[0]
    assert starts_of_the_copy
    assert any("goes on without" in each and "UNCHEESE_GAME_FOLDER" in each for each in notices)


def test_a_study_that_loses_its_scheduler_can_be_finished_here(seen):
    (status, message), resumed, left = seen("lost_scheduler")
    assert status == 3 and "is lost" in message
    assert resumed == seen("calm")[0]
    assert left == []


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"tls": Tls("ca.pem")}, "are for a cluster"),
        ({"cluster": "tcp://127.0.0.1:8786", "attach": True}, "Leave out --workers and --cluster"),
    ],
)
def test_options_that_do_not_go_together(tmp_path, options, complaint):
    with pytest.raises(UsageError, match=complaint):
        run_hunt(make_lock(tmp_path), out=tmp_path / "study", **options)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "uncheese.runner.cluster.client", raising=False)
    with pytest.raises(UsageError, match="--cluster needs the 'cluster' extra"):
        run_hunt(make_lock(tmp_path), out=tmp_path / "study", cluster="tcp://127.0.0.1:8786")
