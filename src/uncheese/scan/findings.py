"""The findings that no one run can show, which a scan makes whole by itself."""

from uncheese.explore.context import HuntContext
from uncheese.results import Finding
from uncheese.runs import Move
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.signatures import Signature
from uncheese.triage.shrink import is_long
from uncheese.triage.sites import locate

SOFTLOCK, STUCK, LOOP, TWICE = "softlock", "stuck", "loop", "twice"


def recorded_finding(
    context: HuntContext,
    kind: str,
    plan: Plan,
    seed: int,
    signature: Signature,
    then: tuple[Move, ...] = (),
) -> Task[Finding]:
    """Returns a finding of a plan, with a recording that goes on with further moves."""
    space = context.action_space
    trial = yield from context.evaluator.play_once(
        plan.with_moves(plan.moves, then), seed, record=True
    )
    # The last move stays apart, since it is the one that matters.
    held = plan.with_moves(space.in_holds(plan.moves[:-1]), plan.moves[-1:])
    inputs = space.inputs(held if is_long(plan) else plan)
    site = yield from locate(
        context.scenario, inputs, seed, inputs.steps - (kind in (SOFTLOCK, STUCK))
    )
    return Finding(
        kind=kind,
        oracle=kind,
        setup=inputs.setup,
        parameters=inputs.parameters,
        seed=seed,
        actions=list(inputs.actions),
        successes=0,
        trials=0,
        interval=(0, 1),
        signature=signature,
        site=site,
        recordings=[trial.outcome.recording] if trial.outcome.recording else [],
    )


def is_so_in_a_new_process(context: HuntContext, plan: Plan, seed: int) -> Task[bool]:
    """Whether a plan ends alike in a used process and a new one, where that can be compared."""
    used = yield from context.evaluator.play_once(plan, seed)
    new = yield from context.evaluator.play_once(plan, seed, new_process=True)
    return used.outcome.digest == new.outcome.digest or not context.config.info.repeatable
