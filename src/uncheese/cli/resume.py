from uncheese.cli import options
from uncheese.cli.output import show_study


def resume(
    study: options.StudyPath,
    runs: options.Runs = None,
    steps: options.Steps = None,
    time: options.Time = None,
    workers: options.Workers = None,
    attach: options.Attach = False,
    cluster: options.Cluster = None,
    tls_ca_file: options.TlsCaFile = None,
    tls_cert: options.TlsCert = None,
    tls_key: options.TlsKey = None,
    as_json: options.Json = False,
    fail_on_finding: options.FailOnFinding = False,
) -> None:
    """Go on after a stop, or with more budget.

    A budget given here is added to what the study had.
    """
    from uncheese import api
    from uncheese.runner.tls import Tls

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
