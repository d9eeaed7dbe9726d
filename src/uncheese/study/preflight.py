"""The checks before a search: the names exist, the game runs, and a seed repeats."""

import random
from dataclasses import dataclass, field, replace

from uncheese.errors import GameUnusable, UsageError, did_you_mean
from uncheese.hunt.plans import ActionSpace
from uncheese.runner.formulas import visible_names
from uncheese.runner.pool import Runner, result_of
from uncheese.runner.worker import describe_fault
from uncheese.runs import Ending, GameInfo, Inputs, Outcome, Recording, Run, Values
from uncheese.scenario import Scenario
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.search.budget import Budget
from uncheese.search.seeds import Lane, Seeds
from uncheese.study.records import ReferenceRun, StudySpec

CLEAN_RUNS = 3
MOST_RUNS = 16
HANG_WEIGHT = 2  # a hang is dear, so fewer of them are waited for
LEAK_ROUNDS = 3


@dataclass
class Preflight:
    """What the checks before a search saw."""

    info: GameInfo
    references: list[ReferenceRun] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    played: list[tuple[Run, Outcome]] = field(default_factory=list)


def check_question(scenario: Scenario, verb: str) -> None:
    """Refuses a scenario that leaves its verb nothing to do."""
    if verb == "hunt" and not scenario.hunt.length and not scenario.opening:
        raise UsageError("hunt.length: a hunt of no actions needs an [opening]. Add one.")
    if verb == "map" and not scenario.script_lines:
        raise UsageError(
            'map.script: the map has nothing to play. Add one under [map]: script = ["SHOOT"].'
        )
    if verb == "map" and not scenario.space:
        raise UsageError(
            "The map has nothing to vary. Add a parameter under [setup] or [parameters], "
            "such as x = { min = 0, max = 10 }."
        )


def check_action_names(scenario: Scenario, info: GameInfo) -> None:
    places = {line.action: "map.script" for line in scenario.script_lines}
    places |= {line.action: "opening.action" for line in scenario.opening_lines}
    places |= {name: f"actions.{name}" for name in scenario.actions}
    for name, place in places.items():
        require_action(name, info, place)


def require_action(name: str | None, info: GameInfo, place: object) -> None:
    if name is not None and info.actions is not None and name not in info.actions:
        remedy = did_you_mean(name, info.actions)
        raise UsageError(f"{place}: the game has no action {name!r}. {remedy}")


def check_state_names(scenario: Scenario, recordings: list[Recording]) -> None:
    """Refuses a name that no run showed, even where `and` or `or` skipped over it."""
    tables = [names for recording in recordings for names in _tables(scenario, recording)]
    for place, found in scenario.state_expressions().items():
        if problem := found.missing_from(tables):
            raise UsageError(f"{place}: in the game's state and the parameters, {problem}")


def run_preflight(scenario: Scenario, spec: StudySpec, runner: Runner, budget: Budget) -> Preflight:
    """Plays a few runs, within the budget."""
    info = result_of(runner.start())
    check_action_names(scenario, info)
    for inputs in [*spec.starts, *filter(None, [spec.after])]:
        for move in inputs.actions:
            require_action(move.action, info, "the inputs to start from")

    trial = _PreflightRuns(scenario, spec, info, runner, budget)
    clean = trial.find_clean_runs()
    opening = Preflight(trial.check_repeats(*clean[0]) if clean else info, played=trial.played)
    opening.references = [ReferenceRun.of(run, outcome) for run, outcome in trial.references]
    recordings = [outcome.recording for _, outcome in clean if outcome.recording]
    if recordings and all(holds_at_reset(scenario, recording) for recording in recordings):
        opening.remarks.append("The goal already holds at the reset. Is `when` what you meant?")
    if opening.info.leaks:
        opening.remarks.append(
            "The game's reset leaks: a run played differently after other runs than in a new "
            "process. So each run of a proof starts a new one, which is slow. `uncheese doctor` "
            "names the field."
        )
    if not opening.info.repeatable:
        opening.remarks.append("The game is unrepeatable: one seed can play in different ways.")
    return opening


class _PreflightRuns:
    def __init__(
        self, scenario: Scenario, spec: StudySpec, info: GameInfo, runner: Runner, budget: Budget
    ) -> None:
        self._scenario, self._info, self._runner, self._budget = scenario, info, runner, budget
        self._rng = random.Random(f"opening {spec.seed}")
        self._seeds = Seeds(spec.seed, Lane.PREFLIGHT)
        self._action_space = (
            ActionSpace(scenario, info, spec.after) if spec.verb == "hunt" else None
        )
        self._attached = spec.attached
        self._longest: int | None = None  # in actions
        self.played: list[tuple[Run, Outcome]] = []
        self.references: list[tuple[Run, Outcome]] = []

    def find_clean_runs(self) -> list[tuple[Run, Outcome]]:
        patience = MOST_RUNS
        while patience > 0 and len(self.references) < CLEAN_RUNS:
            run = self._random_run()
            outcome = self._play(run)
            if outcome is None:
                break
            patience -= HANG_WEIGHT if outcome.ending is Ending.HANG else 1
            if not outcome.faulted and not outcome.invalid:
                self.references.append((run, outcome))
            elif outcome.ending in (Ending.CRASH, Ending.HANG) and len(self.played) > 1:
                # Where one action faults, so does nearly every long random run. A hunt can cope.
                self._longest = max(len(outcome.played) // 2, 1)

        outcomes = [outcome for _, outcome in self.played]
        check_state_names(self._scenario, [each.recording for each in outcomes if each.recording])
        if patience <= 0 and all(outcome.faulted for outcome in outcomes):
            raise unusable(outcomes[-1], f"Each of the first {len(outcomes)} runs")
        return self.references

    def check_repeats(self, run: Run, first: Outcome) -> GameInfo:
        """A leak plays the run one way in every new process, and never that way in a used one."""
        again = self._digest_of(run)
        if again in (None, first.digest):
            return self._info
        others, self.references = [each for each, _ in self.references if each is not run], []
        new, used = set(), set()
        for _ in range(0 if self._attached else LEAK_ROUNDS):
            new.add(self._digest_of(replace(run, new_process=True)))
            if len(new) > 1:
                break
            for other in others:
                self._digest_of(other)
            used.add(self._digest_of(run))
        if len(new) == 1 and not new & used:
            return replace(self._info, leaks=True)
        return replace(self._info, repeatable=False)

    def _digest_of(self, run: Run) -> int | None:
        outcome = self._play(replace(run, record=False))
        return outcome.digest if outcome and not outcome.faulted else None

    def _random_run(self) -> Run:
        if self._action_space:
            run = self._action_space.random_run(self._rng, self._seeds.draw())
            inputs = replace(run.inputs, actions=run.inputs.actions[: self._longest])
            run = replace(run, inputs=inputs, styles=run.styles[: self._longest])
        else:
            run = Run(random_script(self._scenario, self._rng), self._seeds.draw())
        return replace(run, record=True, aside=True)

    def _play(self, run: Run) -> Outcome | None:
        if not self._budget.allows(1, run.most_steps):
            return None
        outcome = result_of(self._runner.submit(run))
        self.played.append((run, outcome))
        self._budget.runs += 1
        self._budget.steps += outcome.steps
        return outcome


def unusable(outcome: Outcome, which_runs: str) -> UsageError | GameUnusable:
    assert outcome.fault
    if outcome.ending is Ending.UNREADABLE:
        return UsageError(outcome.fault.message)
    return GameUnusable(describe_fault(f"{which_runs} faulted. In the last", outcome.fault))


def random_script(scenario: Scenario, rng: random.Random) -> Inputs:
    for _ in range(100_000):
        values = {name: each.at(rng.random()) for name, each in scenario.space.items()}
        if not _is_excluded(scenario, values):
            return scenario.scripted(values)
    raise UsageError("map.exclude: it holds for every setup tried. Is it the wrong way round?")


def _is_excluded(scenario: Scenario, values: Values) -> bool:
    if scenario.map.exclude is None:
        return False
    names = scenario.names(values)
    try:
        for name, text in scenario.map.features.items():
            names[name] = expression(text)(names)
        return bool(expression(scenario.map.exclude)(names))
    except ExpressionError as error:
        raise UsageError(f"map.exclude: {error}") from None


def _tables(scenario: Scenario, recording: Recording) -> list[Values]:
    fixed = scenario.names(recording.inputs.parameters)
    states = [moment.state for moment in recording.moments]
    return [visible_names(fixed, state, state, states[0], 0) for state in states]


def holds_at_reset(scenario: Scenario, recording: Recording) -> bool:
    goal = scenario.state_expressions().get("goal.when")
    if goal is None or scenario.goal.from_step or scenario.map.metric:
        return False
    try:
        return bool(goal(_tables(scenario, recording)[0]))
    except ExpressionError:
        return False
