"""Upgrades studies and finding files from format 1, which had no oracles and no signatures."""

import sqlite3
from dataclasses import replace
from typing import Any

from pydantic_core import from_json, to_json

from uncheese.oracles.faults import CrashOracle, HangOracle
from uncheese.oracles.positions import actions_in
from uncheese.results import Finding, Results
from uncheese.runs import GOAL, Ending, Outcome
from uncheese.signatures import Signature

FORMAT = 2

_FAULT_ORACLES = {"crash": CrashOracle(), "hang": HangOracle()}
_LEAK_NOTE = "The game's reset leaks"
_STATEMENTS = (
    """CREATE TABLE hits (
        run INTEGER NOT NULL, oracle TEXT NOT NULL, step INTEGER NOT NULL, cause TEXT NOT NULL,
        PRIMARY KEY (run, oracle)
    ) WITHOUT ROWID""",
    """INSERT INTO hits
        SELECT number, ending, steps, '' FROM runs WHERE ending IN ('goal', 'crash', 'hang')""",
    "CREATE TABLE recordings (hash TEXT PRIMARY KEY, json TEXT NOT NULL)",
    "DELETE FROM checkpoint",
    "DELETE FROM journal",
)


def upgrade_finding(document: dict[str, Any]) -> Finding:
    """Reads a finding that names no oracle. Its kind gives one, and its inputs a signature."""
    kind = document.get("kind")
    oracle = GOAL if kind in ("exploit", "bug") else kind
    evidence = "rate" if kind == "exploit" else "once"
    finding = Finding.model_validate(
        {"oracle": oracle, "evidence": evidence, "signature": {}} | document
    )
    finding.signature = _signature_of(finding)
    return finding


def upgrade_study(db: sqlite3.Connection) -> Results:
    """Changes the tables and the records in place, and returns the results to be stored."""
    for statement in _STATEMENTS:
        db.execute(statement)
    records = {name: from_json(text) for name, text in db.execute("SELECT * FROM records")}
    spec, status, results = records["brief"], records["status"], records["results"]
    for table, name in ((spec, "accepted"), (results, "findings"), (results, "leads")):
        table[name] = list(map(upgrade_finding, table[name]))
    results["error_spent"] = {GOAL: results["error_spent"]}
    results["leaks"] = any(note.startswith(_LEAK_NOTE) for note in results["notes"])
    results["notes"] = [note for note in results["notes"] if not note.startswith(_LEAK_NOTE)]
    found = sum(finding.oracle == GOAL for finding in results["findings"])
    if status["state"] == "finished" and found >= (spec["max_findings"] or found + 1):
        status["stop_reason"] = "max_findings"
    for name in ("brief", "status"):
        db.execute("REPLACE INTO records VALUES (?, ?)", [name, to_json(records[name]).decode()])
    return Results.model_validate(results)


def _signature_of(finding: Finding) -> Signature:
    inputs, fault, oracle = finding.inputs, finding.fault, _FAULT_ORACLES.get(finding.oracle)
    if oracle is None or fault is None:
        moves = (*inputs.actions, *(rule.move for rule in inputs.policy))
        return Signature(actions=actions_in(moves), length=len(moves))
    # The log does not say which of its lines came in the last step, so it may have been none.
    outcome = Outcome(Ending(finding.oracle), played=inputs.actions, fault=fault)
    logged, silent = (oracle.after_run(inputs, outcome, output) for output in (fault.log, ()))
    assert logged and silent
    signature = logged.widened([silent])
    needs_luck = finding.recurs is False or 2 * finding.successes < finding.trials
    return replace(signature, actions=()) if needs_luck else signature
