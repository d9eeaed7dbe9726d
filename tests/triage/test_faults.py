"""The rules for grouping and avoiding faults, against plain functions."""

import random

from uncheese import Move, Scenario
from uncheese.oracles import oracles_for
from uncheese.results import Results
from uncheese.runner.last_hits import with_last_hits
from uncheese.runs import Ending, Fault, GameInfo, Inputs, Outcome, Run
from uncheese.search.budget import Budget, Limits
from uncheese.search.plans import ActionSpace
from uncheese.search.scheduler import run_search
from uncheese.triage.pipeline import Triage, TriageConfig
from uncheese.triage.watch import TriagedSearch

SCENARIO = Scenario(game={"python": "no:Game"}, goal={"when": "False"})


class Wanderer:
    def __init__(self):
        self._rng, self.outcomes = random.Random(1), []

    def next_task(self):
        moves = tuple(map(Move, self._rng.choices("ABCD", k=6)))
        self.outcomes += yield [
            Run(Inputs(actions=moves), self._rng.randrange(10**6), observe=True)
        ]

    def results(self):
        return Results()


def watch(fault_at, runs=2000):
    """`fault_at(history, run)` gives an ending and a message, or None."""
    search, paid, oracles = Wanderer(), [], oracles_for(SCENARIO)

    def play(run):
        moves = run.inputs.actions
        for end in range(1, len(moves) + 1):
            if fault := fault_at("".join(move.action for move in moves[:end]), run):
                paid.append(run)
                return with_last_hits(
                    oracles, run, Outcome(fault[0], end, moves[:end], fault=Fault(fault[1]))
                )
        return Outcome(Ending.TRUNCATED, len(moves), moves)

    info, budget = GameInfo(tuple("ABCD")), Budget(Limits(runs))
    triage = Triage(oracles, ActionSpace(SCENARIO, info), info, budget, 0, TriageConfig())
    return run_search(TriagedSearch(search, triage), budget, play), paid, search.outcomes


def names(finding):
    return "".join(move.action for move in finding.actions)


def test_messages_that_differ_only_in_details_are_one_fault():
    def fault_at(history, run):
        return history.endswith("DA") and (Ending.CRASH, f"no '{history}' at {hex(run.seed)}")

    (crash,) = watch(fault_at)[0].findings
    assert names(crash) == "DA" and crash.copies > 100


def test_a_fault_that_the_seed_places_is_one_fault():
    def fault_at(history, run):
        return random.Random(f"{run.seed}{history}").random() < 0.01 and (Ending.CRASH, "died")

    assert len(watch(fault_at)[0].findings) == 1


def test_a_fault_that_did_not_come_back_hides_no_other():
    flukes = [(Ending.CRASH, "died")]

    def fault_at(history, run):
        return flukes.pop() if flukes else history.endswith("DDD") and (Ending.CRASH, "died")

    (crash,) = watch(fault_at)[0].findings
    assert crash.recurs and names(crash) == "DDD"


def test_a_fault_in_the_last_run_is_a_lead_since_no_new_process_has_had_it():
    results, _, _ = watch(lambda history, run: (Ending.CRASH, "died"), runs=1)
    assert [(each.kind, each.recurs) for each in results.leads] == [("crash", None)]
    assert not results.findings


def test_a_hang_is_avoided_with_moves_in_between():
    def fault_at(history, run):
        return "C" in history and history.endswith("D") and (Ending.HANG, "silence")

    results, paid, outcomes = watch(fault_at)
    assert [names(each) for each in results.findings] == ["CD"]
    assert sum(each.ending is Ending.HANG for each in outcomes) > 500 and len(paid) < 40


def test_an_action_that_hangs_only_at_the_start_is_still_played_later():
    _, paid, outcomes = watch(lambda history, run: history == "D" and (Ending.HANG, "silence"))
    assert sum(Move("D") in each.played and not each.faulted for each in outcomes) > 900
    assert len(paid) < 40


def test_a_hang_is_not_shrunk_to_a_run_that_is_only_slow():
    def fault_at(history, run):
        return history.count("D") >= (3 if run.new_process or run.is_sample else 1) and (
            Ending.HANG,
            "",
        )

    (hang,) = watch(fault_at, runs=300)[0].findings
    assert names(hang).count("D") == 3


def test_there_is_no_cap_on_the_number_of_faults():
    def fault_at(history, run):
        return len(history) == 3 and history < "C" and (Ending.CRASH, f"no menu {history}")

    findings = watch(fault_at, runs=6000)[0].findings
    assert len({names(each) for each in findings}) == len(findings) == 32
