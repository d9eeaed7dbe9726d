"""The `faults` benchmark at a tenth of its size, with hangs made more common to match."""

import signal

import pytest

from benchmarks.overnight import c_vault
from tests.games.support import posix_only, processes_in
from uncheese import run_hunt

pytestmark = pytest.mark.slow


@posix_only
def test_the_exploit_is_found_and_each_fault_is_reported_once(tmp_path, need):
    scenario = c_vault(tmp_path, segfaults=0.05, hangs=0.003, timeout=0.7, compiler=need("cc"))
    study = run_hunt(scenario, out=tmp_path / "study", runs=2000, workers=2)
    crash, exploit, hang = sorted(study.findings, key=lambda finding: finding.kind)
    assert (study.status.state, study.status.runs) == ("finished", 2000)
    assert [move.action for move in exploit.actions] == list("CADB")
    assert (crash.kind, crash.fault.exit_status) == ("crash", -signal.SIGSEGV)
    assert hang.kind == "hang"
    for fault in (crash, hang):
        assert fault.recurs and len(fault.actions) <= 4
        assert fault.fault.log[-1] == "vault: a tumbler slipped"
    assert processes_in(tmp_path) == []
