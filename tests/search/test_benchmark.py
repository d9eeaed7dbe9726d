"""The broad benchmark counts fairly, for uncheese and for its peers."""

import math
from statistics import median

import pytest

from benchmarks.tasks.catalog import TASKS, is_held_out
from benchmarks.tasks.peers import PEERS, steps_to_meet
from benchmarks.tasks.study import measured

SHORTEST_DUPE = 9  # moves


def test_each_half_has_twenty_tasks():
    assert 20 <= sum(map(is_held_out, TASKS)) <= len(TASKS) - 20


def test_a_search_over_the_fields_that_matter_finds_the_dupe_sooner_than_random_play():
    def steps(peer):
        return median(steps_to_meet(TASKS["menu dupe"], peer, seed) for seed in range(3))

    assert SHORTEST_DUPE < steps("breadth first") < steps("random play") < math.inf


@pytest.mark.parametrize("peer", PEERS)
def test_no_peer_meets_a_goal_in_fewer_steps_than_it_takes(peer):
    task = TASKS["menu dupe"]._replace(steps=SHORTEST_DUPE - 1)
    assert steps_to_meet(task, peer, 0) == math.inf


def test_a_study_reports_a_finding_only_after_it_has_met_and_replayed_it():
    steps = measured(TASKS["a dismissed pet"], 0)
    assert 0 < steps["met"] < steps["reported"] < math.inf
