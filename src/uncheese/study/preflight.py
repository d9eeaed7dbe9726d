"""The checks before a search: the names exist, the game runs, and a seed repeats.

`hunt`, `map`, `check` and `accuracy` run them all, and `doctor` runs each in more depth.
"""

import math
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import chain

from uncheese.errors import GameUnusable, UsageError, did_you_mean
from uncheese.patterns import unmet
from uncheese.runner.worker import describe_fault
from uncheese.runs import (
    IN_MENU,
    JUDGED,
    Ending,
    GameInfo,
    Inputs,
    Outcome,
    PolicyRule,
    Purpose,
    Recording,
    Run,
    Values,
)
from uncheese.scenario import Scenario
from uncheese.scenario.absences import COMING_AND_GOING
from uncheese.scenario.expressions import expression
from uncheese.scenario.formulas import visible_names
from uncheese.scenario.model import Verb
from uncheese.search.budget import Budget
from uncheese.search.repeats import compare_repeats, compare_with_a_new_process, snapshot_problem
from uncheese.search.seeds import Lane, Seeds
from uncheese.search.task import Task
from uncheese.stats.sequential import AnySuccess, Scores
from uncheese.study.records import ReferenceRun
from uncheese.study.scan_table import check_scan_table, value_in

CLEAN_RUNS = 3
MOST_RUNS = 16
OFFER_RUNS = 30
SNAPSHOT_MOVES = 40
MOVES_OF_A_WHOLE_GAME = 60  # past most titles, and a few seconds of even a slow game
HANG_WEIGHT = 2  # a hang is dear, so fewer of them are waited for


@dataclass
class Preflight:
    """What the checks before a search saw."""

    info: GameInfo
    references: list[ReferenceRun] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    played: list[tuple[Run, Outcome]] = field(default_factory=list)

    @property
    def clean(self) -> list[tuple[Run, Outcome]]:
        """The runs that started and did not fault, in a form to play again."""
        judged = (each for each in self.played if each[1].ending in JUDGED)
        return [(replace(run, new_process=False), outcome) for run, outcome in judged]


def check_question(scenario: Scenario, verb: Verb) -> None:
    """Refuses a scenario that leaves its verb nothing to do."""
    scenario = scenario.asking(verb)
    if verb != "map" and scenario.length == 0 and not scenario.opening:
        raise UsageError(f"hunt.length: a {verb} of no actions needs an [opening]. Add one.")
    if verb == "map" and not (scenario.script_lines or scenario.map.has_player):
        raise UsageError(
            'map.script: the map has nothing to play. Add one under [map]: script = ["SHOOT"].'
        )


def check_action_names(scenario: Scenario, info: GameInfo) -> None:
    places = {line.action: "map.script" for line in scenario.script_lines}
    places |= {line.action: "opening.action" for line in scenario.opening_lines}
    places |= {rule.action: "map.policy" for rule in scenario.map.policy if rule.action}
    places |= {name: f"actions.{name}" for name in scenario.actions}
    places |= dict.fromkeys(scenario.hunt.actions or (), "hunt.actions")
    for name, place in places.items():
        require_action(name, info, place)
    require_patterns(scenario.map.policy, info, "map.policy")


def require_actions(inputs: Inputs, info: GameInfo, place: object) -> None:
    for name in inputs.action_names:
        require_action(name, info, place)
    require_patterns(inputs.policy, info, place)


def require_patterns(policy: Iterable[PolicyRule], info: GameInfo, place: object) -> None:
    for rule in policy if info.lists_all else ():
        if not rule.fitting(info.actions or ()):
            remedy = did_you_mean(rule.name, info.actions or ())
            raise UsageError(f"{place}: no action of the game is like {rule.name!r}. {remedy}")


def require_offered(
    inputs: Inputs, info: GameInfo, seed: int, budget: Budget, own_seed: int | None = None
) -> Task[None]:
    """Refuses a user's inputs with an action that the game does not list, or never offers them.

    Inputs that were recorded on a seed are tried on that first.
    """
    place, seeds = "the inputs to start from", Seeds(seed, Lane.PREFLIGHT)
    require_actions(inputs, info, place)
    in_turn = chain([] if own_seed is None else [own_seed], iter(seeds.draw, None))
    scores, offered, skipped = Scores(), set(info.actions or ()), set[str]()

    def play(count: int) -> Task[None]:
        if budget.allows(1, inputs.steps):
            (outcome,) = yield [Run(inputs, next(in_turn), Purpose.PREFLIGHT)]
            if inputs.plays_on and outcome.ending is Ending.UNREADABLE:
                raise unusable(outcome, "A run")
            offered.update(outcome.offered)
            skipped.update(outcome.skipped_names(inputs))
            is_in_doubt = outcome.faulted and bool(skipped or not inputs.actions)
            scores.add([math.nan if is_in_doubt else not unmet(skipped, offered)])

    if inputs.plays_on or not set(info.actions or ()).issuperset(inputs.action_names):
        yield from AnySuccess(OFFER_RUNS).run(scores, play)
    if scores.values and (name := min(unmet(skipped, offered), default=None)):
        raise UsageError(
            f"{place}: the game never offered {name!r} in {scores.asked} runs of them. "
            f"{did_you_mean(name, offered)}"
        )


def require_action(name: str | None, info: GameInfo, place: object) -> None:
    if name is not None and info.lacks(name):
        remedy = did_you_mean(name, info.actions or ())
        raise UsageError(f"{place}: the game has no action {name!r}. {remedy}")


def check_state_names(scenario: Scenario, info: GameInfo, recordings: list[Recording]) -> None:
    """Refuses a name that no run showed, even where `and` or `or` skipped over it.

    It also refuses a name under [scan] that holds the wrong kind of thing.
    """
    tables = [names for recording in recordings for names in _tables(scenario, recording)]
    # What only a later screen may show is judged when the study ends.
    has_player = any("player" in names for names in tables)
    later = set(COMING_AND_GOING * info.has_offers) - ({"player"} if has_player else set())
    for place, found in scenario.state_expressions().items():
        if problem := found.missing_from(tables, later):
            raise UsageError(f"{place}: in the game's state and the parameters, {problem}")
    words = dict.fromkeys(["last", *(w for rule in scenario.map.policy for w in rule.words)], "")
    for place, text in scenario.policy_conditions().items():
        if problem := expression(text).missing_from((t | words for t in tables), later):
            raise UsageError(f"{place}: in the game's state and the parameters, {problem}")
    if has_player or not info.has_offers:
        check_scan_table(scenario.scan, tables)


def run_preflight(
    scenario: Scenario,
    info: GameInfo,
    draw_inputs: Callable[[random.Random], Inputs],
    seed: int,
    budget: Budget,
    attached: bool = False,
) -> Task[Preflight]:
    """Plays a few runs, within the budget, and raises an error if the game cannot be tested."""
    check_action_names(scenario, info)
    preflight = Preflight(info)
    yield from _find_clean_runs(preflight, draw_inputs, seed, budget)
    outcomes = [outcome for _, outcome in preflight.played]
    if outcomes:
        preflight.info = replace(info, start_seconds=outcomes[0].start_seconds)
    check_state_names(scenario, info, [each.recording for each in outcomes if each.recording])
    if _weight_of(preflight) >= MOST_RUNS and all(outcome.faulted for outcome in outcomes):
        raise unusable(outcomes[-1], f"Each of the first {len(outcomes)} runs")

    is_over = [not each.steps and each.ending is Ending.TERMINATED for _, each in preflight.clean]
    if scenario.is_scan and not scenario.hunt_space and is_over and all(is_over):
        raise GameUnusable("The game is already over at the reset. Did the level load?")
    recordings = [outcome.recording for _, outcome in preflight.clean if outcome.recording]
    if recordings and all(holds_at_reset(scenario, recording) for recording in recordings):
        preflight.remarks.append("The goal already holds at the reset. Is `when` what you meant?")
    if scenario.scan.finish and _holds_at_reset(scenario, "scan.finish", recordings):
        raise UsageError("scan.finish: it already holds at the reset. Say what must change.")
    if preflight.clean:
        yield from _check_repeats(preflight, budget, attached)
    return preflight


def check_snapshots(preflight: Preflight, budget: Budget) -> Task[None]:
    """Turns the game's snapshots off, unless they play as the original."""
    info, problem = preflight.info, None
    if info.snapshots and info.repeatable and not info.leaks and preflight.clean:
        run, outcome = max(preflight.clean, key=lambda each: _moves_in_play(each[1]))
        if not _moves_in_play(outcome):
            return  # it saves only in play, and the search checks its snapshots as it goes
        run = replace(run, inputs=run.inputs.first(None if info.has_offers else SNAPSHOT_MOVES))
        check = snapshot_problem(run, info.snapshots)
        if budget.allows(3, 3 * run.steps) and not (problem := (yield from check)):
            return
    preflight.info = replace(info, snapshots=None)
    if problem and info.snapshots != "automatic":
        preflight.remarks.append(f"The hunt does without the game's snapshots, since {problem}.")


def _moves_in_play(outcome: Outcome) -> int:
    moments = outcome.recording.moments if outcome.recording else ()
    if moments and IN_MENU in moments[0].state:
        return sum(each.state.get(IN_MENU) is False for each in moments)
    return len(outcome.played) + 1


def _find_clean_runs(
    preflight: Preflight, draw_inputs: Callable[[random.Random], Inputs], seed: int, budget: Budget
) -> Task[None]:
    rng, seeds = random.Random(f"opening {seed}"), Seeds(seed, Lane.PREFLIGHT)
    longest, played = MOVES_OF_A_WHOLE_GAME if preflight.info.has_offers else None, preflight.played
    while _weight_of(preflight) < MOST_RUNS and len(preflight.clean) < CLEAN_RUNS:
        inputs = draw_inputs(rng).first(longest)
        if not budget.allows(1, inputs.steps):
            return
        run = Run(inputs, seeds.draw(), Purpose.PREFLIGHT, record=True, new_process=not played)
        (outcome,) = yield [run]
        played.append((run, outcome))
        if outcome.ending in (Ending.CRASH, Ending.HANG) and len(played) > 1:
            # Where one action faults, so does nearly every long random run. A hunt can cope.
            longest = max(len(outcome.played) // 2, 1)


def _weight_of(preflight: Preflight) -> int:
    return sum(HANG_WEIGHT if each.ending is Ending.HANG else 1 for _, each in preflight.played)


def _check_repeats(preflight: Preflight, budget: Budget, attached: bool) -> Task[None]:
    """Plays the first run again, and only if it differs pays for finding out why."""
    clean = preflight.clean
    run, first = clean[0]
    again = first
    if budget.allows(1, run.inputs.steps):
        (again,) = yield [replace(run, record=preflight.info.has_offers)]
        preflight.played.append((run, again))
    if again.faulted or again.digest == first.digest:
        preflight.references = [ReferenceRun.of(run, outcome) for run, outcome in clean]
        return
    runs, repeats = [run for run, _ in clean], None
    if preflight.info.has_offers and not attached:  # a whole game, whose runs are dear
        repeats = yield from compare_with_a_new_process(run, first, again)
    elif not attached and budget.allows(4 * len(runs), 4 * sum(each.inputs.steps for each in runs)):
        repeats = yield from compare_repeats(runs, attached)
    if repeats and repeats.leaks:
        preflight.info = replace(preflight.info, leaks=True)
        preflight.remarks.append(
            f"The game's reset leaks: after other runs, the same seed and inputs differ "
            f"{repeats.within}. So each run of a proof starts a new process, which is slow."
        )
    else:
        preflight.info = replace(preflight.info, repeatable=False)
        preflight.remarks.append("The game is unrepeatable: one seed can play in different ways.")


def unusable(outcome: Outcome, which_runs: str) -> UsageError | GameUnusable:
    assert outcome.fault
    if outcome.ending is Ending.UNREADABLE:
        return UsageError(outcome.fault.message)
    return GameUnusable(describe_fault(f"{which_runs} faulted. In the last", outcome.fault))


def _tables(scenario: Scenario, recording: Recording) -> list[Values]:
    fixed = scenario.names(recording.inputs.parameters)
    states = [moment.state for moment in recording.moments]
    return [visible_names(fixed, state, state, states[0], 0) for state in states]


def holds_at_reset(scenario: Scenario, recording: Recording) -> bool:
    is_tested_at_once = not scenario.goal.from_step and not scenario.map.metric
    return is_tested_at_once and _holds_at_reset(scenario, "goal.when", [recording])


def _holds_at_reset(scenario: Scenario, place: str, recordings: list[Recording]) -> bool:
    formula = scenario.state_expressions().get(place)
    if not formula or not recordings:
        return False
    return all(value_in(_tables(scenario, each)[0], formula.text) for each in recordings)
