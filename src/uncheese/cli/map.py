from typing import Annotated

from typer import Option

from uncheese.cli import options
from uncheese.cli.output import show_study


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
    cluster: options.Cluster = None,
    tls_ca_file: options.TlsCaFile = None,
    tls_cert: options.TlsCert = None,
    tls_key: options.TlsKey = None,
    as_json: options.Json = False,
    fail_on_finding: options.FailOnFinding = False,
) -> None:
    """Learn where in parameter space the goal is too easy.

    With no budget, it stops after a minute.
    """
    from uncheese.api import run_map
    from uncheese.runner.tls import Tls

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
