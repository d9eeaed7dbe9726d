"""Keeps what the doctor's random runs meet by luck, which a search may take long to meet."""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress

from uncheese.connect.diagnosis import Diagnosis
from uncheese.errors import UncheeseError, writing_to
from uncheese.replacing import replace_text
from uncheese.report import words
from uncheese.runs import GOAL, Hit, Outcome, Run
from uncheese.scenario import Scenario
from uncheese.study.folder import DEFAULT_PARENT

RARE = 0.02  # of random runs; what is more common than this, a search meets at once


def kept_runs(scenario: Scenario, played: Sequence[tuple[Run, Outcome]]) -> Iterator[Diagnosis]:
    """Saves and prints the shortest run that each oracle hit in, unless many runs do as much."""
    hits: dict[str, list[tuple[Hit, Run, Outcome]]] = {}
    for run, outcome in played:
        for hit in outcome.hits:
            hits.setdefault(hit.oracle, []).append((hit, run, outcome))
    for oracle, own in hits.items():
        hit, run, outcome = min(own, key=lambda each: each[0].step)
        if len(own) > max(RARE * len(played), 1) or not hit.signature.length:
            continue
        moves = outcome.played[: hit.signature.length]
        start = {"seed": run.seed, "parameters": run.inputs.parameters}
        actions = [{"action": m.action, "args": m.args, "hold": m.hold} for m in moves]
        text = json.dumps(start | {"actions": actions}) + "\n"
        file = DEFAULT_PARENT / f"doctor-{zlib.crc32(text.encode()):08x}.json"
        remedy = None
        with suppress(UncheeseError), writing_to(file):  # the inputs are printed in any case
            DEFAULT_PARENT.mkdir(exist_ok=True)
            replace_text(file, text)
            verb = "scan" if scenario.is_scan else "hunt"
            command = words.command(verb, scenario.file or scenario.folder, "--from", file)
            remedy = f"To start from that run: {command}"
        what = "met the goal" if oracle == GOAL else f"hit {oracle}"
        said = f"A random run {what} on seed {run.seed}: {words.actions(moves)}."
        yield Diagnosis("luck", "remark", said, remedy)
