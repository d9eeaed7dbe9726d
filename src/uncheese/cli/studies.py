"""The commands that run a study: `scan`, `hunt`, `map` and `resume`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from uncheese.cli import options
from uncheese.cli.options import StudyFlags, with_flags
from uncheese.cli.output import show_study

if TYPE_CHECKING:
    from uncheese.study.study import Study


MaxFindings = Annotated[int | None, Option(metavar="N", min=1, help="Stop after this many.")]
After = Annotated[
    Path | None, Option(metavar="FINDING", help="Start each run where this finding ends.")
]
Without = Annotated[
    list[str] | None, Option(metavar="PART", help="Leave a part out, to see what it is worth.")
]


@with_flags
def scan(
    scenario: options.ScenarioPath,
    flags: StudyFlags,
    seed: options.Seed = 0,
    method: Annotated[str, Option(metavar="NAME", help="Only auto.")] = "auto",
    max_findings: MaxFindings = None,
    start_from: Annotated[
        Path | None,
        Option("--from", metavar="PATH", help="Explore from these inputs, or an earlier study's."),
    ] = None,
    changed: Annotated[
        str | None, Option(metavar="REVISION", help="Aim at the code that differs from this.")
    ] = None,
    after: After = None,
    without: Without = None,
    scene: options.Scene = None,
    out: options.Out = None,
) -> None:
    """Play with no goal, and find errors, broken rules, escapes, soft-locks and loops.

    With no budget, it stops after a minute.
    """
    from uncheese.api import run_scan

    start = partial(run_scan, scenario, scene=scene, out=out, seed=seed, method=method)
    start = partial(start, without=without or (), changed=changed)
    _run(partial(start, max_findings=max_findings, start_from=start_from, after=after), flags)


@with_flags
def hunt(
    scenario: options.ScenarioPath,
    flags: StudyFlags,
    seed: options.Seed = 0,
    method: Annotated[str, Option(metavar="NAME", help="auto, paper or random.")] = "auto",
    max_findings: MaxFindings = None,
    start_from: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="Measure, shrink and improve these inputs first."),
    ] = None,
    after: After = None,
    without: Without = None,
    out: options.Out = None,
) -> None:
    """Find short input sequences that reach the goal.

    With no budget, it stops after a minute.
    """
    from uncheese.api import run_hunt

    start = partial(run_hunt, scenario, out=out, seed=seed, method=method)
    start = partial(start, without=without or ())
    _run(partial(start, max_findings=max_findings, start_from=start_from, after=after), flags)


@with_flags
def map_(
    scenario: options.ScenarioPath,
    flags: StudyFlags,
    seed: options.Seed = 0,
    method: Annotated[str, Option(metavar="NAME", help="auto or paper.")] = "auto",
    out: options.Out = None,
) -> None:
    """Learn where in parameter space the goal is too easy.

    With no budget, it stops after a minute.
    """
    from uncheese.api import run_map

    _run(partial(run_map, scenario, out=out, seed=seed, method=method), flags)


@with_flags
def resume(study: options.StudyPath, flags: StudyFlags) -> None:
    """Go on after a stop, or with more budget.

    A budget given here is added to what the study had.
    """
    from uncheese import api

    _run(partial(api.resume, study), flags)


def _run(start: Callable[..., "Study"], flags: StudyFlags) -> None:
    show_study(
        lambda listener: start(listener=listener, **flags.keywords()),
        as_json=flags.as_json,
        fail_on_finding=flags.fail_on_finding,
    )
