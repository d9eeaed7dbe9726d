"""Runs one task's study as a user would, on whichever uncheese is first on Python's path.

python -m benchmarks.tasks.study TASK SEED [PART TO LEAVE OUT]
"""

import json
import math
import sys
from tempfile import TemporaryDirectory
from unittest.mock import patch

import uncheese
from benchmarks.tasks.catalog import task_named
from uncheese.search.scheduler import Scheduler

OPTIONS = {"workers": 1, "max_findings": 1}


def measured(task, seed, without=()):
    """Returns the steps until a plain run first met the goal, and until it was reported."""
    met, tell = math.inf, Scheduler.tell

    def watched(scheduler, outcome):
        nonlocal met
        if outcome.hits and not scheduler.oldest.uses_snapshots:
            met = min(met, scheduler.budget.steps + outcome.steps)
        tell(scheduler, outcome)

    run, nothing = getattr(uncheese, f"run_{task.verb}"), {"reported": math.inf, "parts": {}}
    options = OPTIONS | ({"without": without} if without else {})
    with TemporaryDirectory() as out, patch.object(Scheduler, "tell", watched):
        try:
            study = run(task.scenario, out=out, steps=task.steps, seed=seed, **options)
        except uncheese.GameUnusable:  # as when no field shows what the actions do
            return nothing | {"met": met}
        parts = {each.name: each.steps for each in getattr(study.results, "parts", ())}
        if not study.findings:
            return nothing | {"met": met, "parts": parts}
        finding = study.findings[0]
        length = len(finding.actions) + len(finding.policy)
        return {"met": met, "reported": study.status.steps, "length": length, "parts": parts}


if __name__ == "__main__":
    name, seed, *without = sys.argv[1:]
    print(json.dumps(measured(task_named(name), int(seed), without)))
