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
    cluster: options.Cluster = None,
    tls_ca_file: options.TlsCaFile = None,
    tls_cert: options.TlsCert = None,
    tls_key: options.TlsKey = None,
    as_json: options.Json = False,
    fail_on_finding: options.FailOnFinding = False,
) -> None:
    """Find short input sequences that reach the goal.

    With no budget, it stops after a minute.
    """
    from uncheese.api import run_hunt
    from uncheese.runner.tls import Tls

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
