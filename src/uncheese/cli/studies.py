"""The commands that run a study: `hunt`, `map` and `resume`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from uncheese.cli import options
from uncheese.cli.output import show_study


def hunt(
    scenario: options.ScenarioPath,
    runs: options.Runs = None,
    steps: options.Steps = None,
    time: options.Time = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    method: Annotated[str, Option(metavar="NAME", help="auto, paper or random.")] = "auto",
    max_findings: Annotated[
        int | None, Option(metavar="N", min=1, help="Stop after this many.")
    ] = None,
    start_from: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="Measure, shrink and improve these inputs first."),
    ] = None,
    after: Annotated[
        Path | None, Option(metavar="FINDING", help="Start each run where this finding ends.")
    ] = None,
    out: options.Out = None,
    attach: options.Attach = False,
    cluster: options.ClusterAddress = None,
    tls_ca_file: options.TlsCaFile = None,
    tls_cert: options.TlsCert = None,
    tls_key: options.TlsKey = None,
    as_json: options.AsJson = False,
    fail_on_finding: options.FailOnFinding = False,
) -> None:
    """Find short input sequences that reach the goal.

    With no budget, it stops after a minute.
    """
    from uncheese.api import run_hunt
    from uncheese.runner.cluster.tls import Tls

    show_study(
        lambda listener: run_hunt(
            scenario,
            out=out,
            seed=seed,
            method=method,
            max_findings=max_findings,
            start_from=start_from,
            after=after,
            runs=runs,
            steps=steps,
            time=time,
            workers=workers,
            attach=attach,
            cluster=cluster,
            tls=Tls(tls_ca_file, tls_cert, tls_key),
            listener=listener,
        ),
        as_json=as_json,
        fail_on_finding=fail_on_finding,
    )


def map_(
    scenario: options.ScenarioPath,
    runs: options.Runs = None,
    steps: options.Steps = None,
    time: options.Time = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    method: Annotated[str, Option(metavar="NAME", help="auto or paper.")] = "auto",
    out: options.Out = None,
    attach: options.Attach = False,
    cluster: options.ClusterAddress = None,
    tls_ca_file: options.TlsCaFile = None,
    tls_cert: options.TlsCert = None,
    tls_key: options.TlsKey = None,
    as_json: options.AsJson = False,
    fail_on_finding: options.FailOnFinding = False,
) -> None:
    """Learn where in parameter space the goal is too easy.

    With no budget, it stops after a minute.
    """
    from uncheese.api import run_map
    from uncheese.runner.cluster.tls import Tls

    show_study(
        lambda listener: run_map(
            scenario,
            out=out,
            seed=seed,
            method=method,
            runs=runs,
            steps=steps,
            time=time,
            workers=workers,
            attach=attach,
            cluster=cluster,
            tls=Tls(tls_ca_file, tls_cert, tls_key),
            listener=listener,
        ),
        as_json=as_json,
        fail_on_finding=fail_on_finding,
    )


def resume(
    study: options.StudyPath,
    runs: options.Runs = None,
    steps: options.Steps = None,
    time: options.Time = None,
    workers: options.Workers = None,
    attach: options.Attach = False,
    cluster: options.ClusterAddress = None,
    tls_ca_file: options.TlsCaFile = None,
    tls_cert: options.TlsCert = None,
    tls_key: options.TlsKey = None,
    as_json: options.AsJson = False,
    fail_on_finding: options.FailOnFinding = False,
) -> None:
    """Go on after a stop, or with more budget.

    A budget given here is added to what the study had.
    """
    from uncheese import api
    from uncheese.runner.cluster.tls import Tls

    show_study(
        lambda listener: api.resume(
            study,
            runs=runs,
            steps=steps,
            time=time,
            workers=workers,
            attach=attach,
            cluster=cluster,
            tls=Tls(tls_ca_file, tls_cert, tls_key),
            listener=listener,
        ),
        as_json=as_json,
        fail_on_finding=fail_on_finding,
    )
