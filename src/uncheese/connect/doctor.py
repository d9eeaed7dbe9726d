"""Examines a game's connection, and says what to do about each thing that is wrong."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from uncheese.connect.diagnosis import Diagnosis, check_log, check_states
from uncheese.connect.lucky_runs import kept_runs
from uncheese.errors import UncheeseError, UsageError
from uncheese.report.words import actions, count, duration, figure, percent
from uncheese.runner.pool import Pool, result_of
from uncheese.runner.worker import describe_fault
from uncheese.runs import Ending, GameInfo, Outcome, Run, State
from uncheese.scenario import Scenario
from uncheese.scenario.fields import field_names, listed
from uncheese.scenario.references import is_reference
from uncheese.scenario.sections import BridgedGame, CommandGame
from uncheese.search.plans import action_space_for
from uncheese.search.repeats import (
    compare_repeats,
    first_difference,
    in_one_process,
    snapshot_problem,
)
from uncheese.search.seeds import Lane, Seeds
from uncheese.search.task import Task
from uncheese.study.driver import run_task
from uncheese.study.preflight import (
    check_action_names,
    check_state_names,
    holds_at_reset,
)
from uncheese.triage.comparison import gives_up

RECORDED_RUNS = 12
TIMED_RUNS = 300
SECONDS_PER_STAGE = 4.0
REPEATED_RUNS = 4
MOST_FAULTS = 3  # each one costs a start of the game
USUAL_BUDGET = 10_000  # runs

OTHER_SEEDS_PER_RUN = 3
WORTHWHILE_LENGTH = 50  # actions, from which snapshots save much


class Played(NamedTuple):
    run: Run
    outcome: Outcome
    seconds: float


def examine(scenario: Scenario, invite: Callable[[str], None] | None = None) -> Iterator[Diagnosis]:
    """Yields each diagnosis in turn, and stops at a problem that would spoil the later ones."""
    if invite and not isinstance(scenario.game, BridgedGame):
        raise UsageError(
            "--attach needs a `command` or `godot` game, which connects through a bridge."
        )
    has_play = scenario.map.script or scenario.map.has_player
    is_map = has_play and "hunt" not in scenario.model_fields_set and not scenario.is_scan
    asked = scenario.asking("scan" if scenario.is_scan else "map" if is_map else "hunt")
    with closing(Pool(asked, 1, invite)) as pool:
        try:
            info = result_of(pool.start())
        except UncheeseError as error:
            yield _no_answer(scenario, str(error))
            return
        try:
            yield from _Examination(scenario, info, pool, bool(is_map)).checks(invite is not None)
        except UncheeseError as error:
            yield Diagnosis(
                "names" if isinstance(error, UsageError) else "answers", "problem", str(error)
            )


def _no_answer(scenario: Scenario, why: str) -> Diagnosis:
    if not isinstance(scenario.game, CommandGame) or why.startswith("game.command:"):
        stage, remedy = "while starting", "Correct the [game] table, or the error shown."
    elif "waiting for the game to connect" in why and "the game has connected" not in why:
        stage = "before it connected"
        remedy = (
            "Look for an error in its output. Is the bridge in this build, and does this command "
            "reach it? If the game is only slow to start, raise game.start_timeout."
        )
    elif scenario.game.transport == "tcp":
        stage = "before it answered hello"
        remedy = "It must connect, send its token, and answer each line with one line of JSON."
    else:
        stage = "before it answered hello"
        remedy = (
            "It must answer each line of its input with one line of JSON, and flush its output. "
            'The bundled bridges need transport = "tcp" under [game].'
        )
    return Diagnosis("answers", "problem", f"It stopped {stage}. {why}", remedy)


class _Examination:
    """The doctor's tests of a game that has started."""

    def __init__(self, scenario: Scenario, info: GameInfo, pool: Pool, is_map: bool) -> None:
        self._scenario, self._info, self._pool = scenario, info, pool
        self._is_map = is_map
        self._space = action_space_for("map" if is_map else "hunt", scenario, info)
        self._rng, self._seeds = random.Random(0), Seeds(0, Lane.PREFLIGHT)

    def checks(self, attached: bool) -> Iterator[Diagnosis]:
        check_action_names(self._scenario, self._info)
        recorded = self._play_randomly(RECORDED_RUNS, record=True)
        started = [each for each in recorded if not each.outcome.invalid]
        is_sound = started and not any(each.outcome.faulted for each in started)
        timed = self._play_randomly(TIMED_RUNS, record=False) if is_sound else []
        outcomes = [each.outcome for each in recorded + timed]
        yield (answers := _check_answers(outcomes))
        if answers.status == "problem":
            return

        recordings = [each.outcome.recording for each in started if each.outcome.recording]
        check_state_names(self._scenario, self._info, recordings)
        yield (names := self._check_names(outcomes, recordings[0].moments[0].state))
        yield from check_states(self._scenario, recordings, has_screens=self._info.has_offers)
        yield from check_log(outcomes)
        if names.status == "problem":
            return

        # Long runs show the most. A slow game has played few, and repeats fewer.
        longest = sorted(started, key=lambda each: -each.outcome.steps)
        runs = [each.run for each in longest[: min(REPEATED_RUNS, 1 + len(longest) // 3)]]
        yield from (repeats := run_task(_check_repeats(runs, self._seeds, attached), self._pool))
        if not self._is_map:
            is_repeatable = all(each.status == "ok" for each in repeats[:2])
            yield self._check_snapshots(longest[0].run, is_repeatable=is_repeatable)
        if all(holds_at_reset(self._scenario, recording) for recording in recordings):
            yield Diagnosis(
                "goal",
                "problem",
                "The goal already holds at the reset.",
                "Make goal.when say what must change, as in gold > start.gold, or set from_step.",
            )
        else:
            yield self._check_goal([each for each in outcomes if not each.invalid])
        yield from self._check_bot()
        if not self._is_map:
            yield from kept_runs(self._scenario, [each[:2] for each in recorded + timed])
        yield self._check_speed(timed)

    def _check_bot(self) -> Iterator[Diagnosis]:
        if self._scenario.hunt.player and not self._is_map:
            inputs = self._space.inputs(self._space.baseline(self._rng))
            outcome = result_of(self._pool.submit(Run(inputs, self._seeds.draw())))
            if outcome.ending is Ending.UNREADABLE and outcome.fault:
                yield Diagnosis(
                    "bot", "problem", f"At step {outcome.steps}, {outcome.fault.message}"
                )
            elif gives_up(outcome, self._space) and self._scenario.length:
                text = f"It stopped after {count(outcome.steps, 'step')}, with the game unfinished."
                yield Diagnosis("bot", "remark", text, "Does it return an action in every case?")
            else:
                yield Diagnosis("bot", "ok", f"It played a run of {count(outcome.steps, 'step')}.")

    def _play_randomly(self, most: int, *, record: bool) -> list[Played]:
        """Plays random runs until `most` have started, or the stage's time is up."""
        played: list[Played] = []
        endings: Counter[Ending] = Counter()
        deadline = time.monotonic() + SECONDS_PER_STAGE
        while len(played) - endings[Ending.INVALID] < most and time.monotonic() < deadline:
            inputs = self._space.random_inputs(self._rng)
            run = Run(inputs, self._seeds.draw(), observe=not self._is_map, record=record)
            began = time.perf_counter()
            # Only a run that asks for a new process is shown what the game logged as it started.
            outcome = result_of(self._pool.submit(replace(run, new_process=record and not played)))
            played.append(Played(run, outcome, time.perf_counter() - began))
            endings[played[-1].outcome.ending] += 1
            if endings[Ending.HANG] or endings[Ending.CRASH] == MOST_FAULTS:
                break
        return played

    def _check_names(self, outcomes: list[Outcome], first: State) -> Diagnosis:
        for outcome in outcomes:
            if outcome.ending is Ending.UNREADABLE and outcome.fault:
                return Diagnosis(
                    "names",
                    "problem",
                    f"At step {outcome.steps} of a run, {outcome.fault.message}",
                    'Send that value in every state, or guard it: "key" in state and key > 1. '
                    "A bridge sends NaN as None.",
                )
        offered = listed(self._info.actions or ["named by the game at each step"])
        offered += ", and what each screen offers" * self._info.has_offers
        fields = listed(field_names(first))
        return Diagnosis("names", "ok", f"All exist.\nActions: {offered}\nState: {fields}")

    def _check_snapshots(self, run: Run, *, is_repeatable: bool) -> Diagnosis:
        kind, length = self._info.snapshots, self._space.length
        gain = "a hunt returns to a state in one load instead of replaying the way there"
        if length < WORTHWHILE_LENGTH:
            gain += f", though that saves little in runs of {count(length, 'action')}."
        else:
            gain += ". On routes of hundreds of steps, that takes several times fewer steps."
        if not self._scenario.game.snapshots:
            return Diagnosis("snapshots", "ok", "They are turned off under [game].")
        if any(map(is_reference, self._scenario.state_formulas().values())):
            text = "None are used, since a formula is a function of all the states of a run."
            return Diagnosis("snapshots", "ok", text)
        if kind is None:
            text = "It has none, and works without."
            return Diagnosis("snapshots", "ok", text, f"With `save` and `load`, {gain}")
        if not is_repeatable:
            return Diagnosis("snapshots", "ok", "None are used while runs do not repeat.")
        problem = run_task(snapshot_problem(run, kind), self._pool)
        if problem is None:
            which = "Automatic copies of it" if kind == "automatic" else "Its own"
            return Diagnosis("snapshots", "ok", f"{which} play as the original, so {gain}")
        if kind != "automatic":
            text = f"Its own are inexact, so a hunt does without: {problem}."
            remedy = f"Save all of the game and its generators, and change nothing. Then {gain}"
            return Diagnosis("snapshots", "remark", text, remedy)
        text = f"It cannot be copied automatically, so a hunt does without: {problem}."
        return Diagnosis("snapshots", "ok", text, f"With `save` and `load`, {gain}")

    def _check_goal(self, outcomes: list[Outcome]) -> Diagnosis:
        successes = sum(outcome.success for outcome in outcomes)
        who = "The script, from random starts," if self._is_map else "Random play"
        text = f"It does not hold at the reset. {who} reaches it in {successes} of "
        text += f"{count(len(outcomes), 'run')} ({percent(successes / len(outcomes))})."
        if not any(outcome.steps for outcome in outcomes):
            remedy = "Check that the game is not done at its reset, and that some action is legal."
            return Diagnosis("goal", "problem", "No run played a single step.", remedy)
        if self._scenario.is_scan:
            return Diagnosis("goal", "ok", "It has none, and a scan needs none.")
        if number := self._scenario.goal.number:
            values = [
                figure(each) for each in sorted(o.metric for o in outcomes if o.metric is not None)
            ]
            if not values:
                return Diagnosis("goal", "remark", f"Random play got to no state with `{number}`.")
            return Diagnosis(
                "goal", "ok", f"Random play ends with `{number}` from {values[0]} to {values[-1]}."
            )
        if successes == len(outcomes) and not self._scenario.map.metric:
            return Diagnosis(
                "goal", "remark", text, "Any input will do. Is the goal what you meant?"
            )
        if not successes and not self._is_map and not self._scenario.goal.near:
            return Diagnosis("goal", "ok", text, "A hint in goal.near may speed up a hunt.")
        return Diagnosis("goal", "ok", text)

    def _check_speed(self, timed: list[Played]) -> Diagnosis:
        seconds = sum(each.seconds for each in timed)
        pace = sum(each.outcome.steps for each in timed) / seconds
        text = f"{pace:,.0f} steps and {len(timed) / seconds:,.1f} runs a second on one worker, "
        text += f"so {USUAL_BUDGET:,} runs take {duration(USUAL_BUDGET * seconds / len(timed))}."
        if self._info.step_seconds and pace * self._info.step_seconds < 1.5:
            return Diagnosis(
                "speed",
                "remark",
                f"{text} That is little or no faster than real time.",
                "Turn off vertical sync, frame limits and drawing. Start Godot with --fixed-fps.",
            )
        return Diagnosis("speed", "ok", text)


def _check_answers(outcomes: list[Outcome]) -> Diagnosis:
    broken = [each for each in outcomes if each.ending in (Ending.CRASH, Ending.HANG)]
    refused = [each.fault.message for each in outcomes if each.invalid and each.fault]
    of_all = f"of {count(len(outcomes), 'run')}"
    if broken and (fault := broken[0].fault):
        first = broken[0]
        stage = f"step {first.steps}, after {actions(first.played)}" if first.steps else "the reset"
        if first.ending is Ending.HANG:
            remedy = (
                "Answer every request with one flushed line. If it is slow, raise game.timeout."
            )
        else:
            remedy = "If the game is at fault, a scan finds a short cause. If not, mend its bridge."
        heading = f"It starts, but {len(broken)} {of_all} failed. The first stopped at {stage}"
        return Diagnosis("answers", "problem", describe_fault(heading, fault), remedy)
    text = "It answers hello, reset and step."
    if refused:
        text += f" It called the setup invalid in {len(refused)} {of_all}: {refused[0]:.200}"
    if 2 * len(refused) > len(outcomes):
        remedy = "Narrow the ranges under [setup] to real starts."
        return Diagnosis(
            "answers", "remark" if len(refused) < len(outcomes) else "problem", text, remedy
        )
    return Diagnosis("answers", "ok", text)


def _check_repeats(runs: list[Run], seeds: Seeds, attached: bool) -> Task[list[Diagnosis]]:
    repeats = yield from compare_repeats(runs, attached)
    if not repeats.is_repeatable:
        unknown = "A leak cannot be told apart while runs do not repeat."
        return [
            _unrepeatable(repeats.within, repeats.between),
            Diagnosis("reset", "remark", unknown),
        ]
    if repeats.leaks:
        return [
            Diagnosis("repeats", "ok", "A new process plays the same runs the same."),
            Diagnosis(
                "reset",
                "problem",
                "The reset leaks. After other runs, the same seed and inputs differ "
                f"{repeats.within}.",
                "Make reset clear that value, or what it depends on: statics, singletons, timers, "
                "held inputs, and any random generator that it does not seed.",
            ),
        ]
    where = "in this process" if attached else "in the same process and in a new one"
    return [
        Diagnosis("repeats", "ok", f"A seed repeats a run, {where}."),
        Diagnosis("reset", "ok", "Earlier runs leave no trace in the state."),
        (yield from _check_seeds(runs, seeds)),
    ]


def _unrepeatable(within: str | None, between: str | None) -> Diagnosis:
    text = "The game is unrepeatable. In the same process, "
    text += f"the same seed and inputs differ {within}." if within else "a seed repeats a run."
    text += f" In a new process, they differ {between}." if between else ""
    return Diagnosis(
        "repeats",
        "remark",
        text,
        "It is usable, but a replay may not show what was found. For exact replays, seed every "
        "generator in reset, and keep clocks, threads and saved files out of the state.",
    )


def _check_seeds(runs: list[Run], seeds: Seeds) -> Task[Diagnosis]:
    tries = OTHER_SEEDS_PER_RUN * len(runs)
    for run in runs:
        own = yield from in_one_process([run])
        for _ in range(OTHER_SEEDS_PER_RUN):
            other = yield from in_one_process([replace(run, seed=seeds.draw())])
            if where := first_difference(own, other):
                return Diagnosis("seeds", "ok", f"Seeds matter: two of them differ {where}.")
    return Diagnosis(
        "seeds",
        "remark",
        f"The game looks deterministic: {tries} other seeds changed nothing.",
        "That is fine if it has no chance in it. If it has, seed it from the seed that reset gets.",
    )
