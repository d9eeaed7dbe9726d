"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ScenarioPath = Annotated[Path, Argument(metavar="SCENARIO", help="The scenario's TOML file.")]
StudyPath = Annotated[Path, Argument(metavar="STUDY", help="The study's folder.")]

Runs = Annotated[int | None, Option(metavar="N", help="Budget in runs.")]
Steps = Annotated[int | None, Option(metavar="N", help="Budget in game steps.")]
Time = Annotated[str | None, Option(metavar="10m", help="Budget in time: 90s, 10m, 8h.")]
Seed = Annotated[int, Option(metavar="N", help="The same seed and budget give the same result.")]
Workers = Annotated[int | None, Option(metavar="N", help="Games at once. Default: all cores.")]
Out = Annotated[Path | None, Option(metavar="STUDY", help="A new folder. Default: under studies/.")]
Attach = Annotated[bool, Option("--attach", help="Wait for a game that you start yourself.")]
ClusterAddress = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler.")
]
TlsCaFile = Annotated[Path | None, Option(metavar="FILE", help="The cluster's CA certificate.")]
TlsCert = Annotated[Path | None, Option(metavar="FILE", help="Your certificate for the cluster.")]
TlsKey = Annotated[Path | None, Option(metavar="FILE", help="That certificate's key.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
FailOnFinding = Annotated[
    bool, Option("--fail-on-finding", help="Exit with status 1 if anything is found.")
]
