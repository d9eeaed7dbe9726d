"""The `accuracy` command."""

import math
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from uncheese.cli import options
from uncheese.cli.output import print_json
from uncheese.errors import UsageError, did_you_mean

if TYPE_CHECKING:
    from uncheese.scenario.sections import SamplerName
    from uncheese.study.accuracy import Accuracy


def accuracy(
    scenario: options.ScenarioPath,
    samplers: Annotated[
        list[str] | None,
        Option("--sampler", metavar="NAME", help="Repeat it to compare. Default: the scenario's."),
    ] = None,
    cells: Annotated[
        int | None,
        Option(min=2, metavar="N", help="Along each parameter. Default: about 1,600 in all."),
    ] = None,
    repeats: Annotated[int, Option(min=1, metavar="N", help="Runs of each cell.")] = 20,
    blur: Annotated[
        int, Option(min=0, max=100, metavar="N", help="Ignore patches of up to this many cells.")
    ] = 4,
    iterations: Annotated[int, Option(min=0, metavar="N", help="After the first sample.")] = 20,
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed repeats a result.")] = 0,
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Games at once. Default: all cores.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Rate the rules of `map --method paper` against a grid played in full.

    For scenarios with few parameters: the grid grows as a power of their number.
    """
    from uncheese.runner.pool import usable_cores
    from uncheese.scenario import load_scenario
    from uncheese.study.accuracy import AccuracyConfig, measure_accuracy

    loaded = load_scenario(scenario)
    names = [_sampler(name) for name in samplers or [loaded.map.paper.sampler]]
    config = AccuracyConfig(names, cells, repeats, blur, iterations, seed)
    measured = measure_accuracy(
        loaded, config, workers or usable_cores(), lambda text: typer.echo(text, err=True)
    )
    if as_json:
        print_json(_document(measured))
    else:
        _print_tables(measured)


def _sampler(name: str) -> "SamplerName":
    from uncheese.map.paper.samplers import SAMPLERS

    if name not in SAMPLERS:
        raise UsageError(f"--sampler: there is no {name!r}. {did_you_mean(name, SAMPLERS)}")
    return name


def _document(measured: "Accuracy") -> dict[str, Any]:
    return {
        "grid": measured.grid,
        "played_cells": measured.played_cells,
        "positive_cells": measured.positive_cells,
        "samplers": {
            name: [
                {key: None if math.isnan(value) else value for key, value in row.items()}
                for row in curve.rows()
            ]
            for name, curve in measured.curves.items()
        },
    }


def _print_tables(measured: "Accuracy") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(highlight=False)
    console.print(
        f"{measured.positive_cells:,} of {measured.played_cells:,} cells are beyond the threshold. "
        "TP is the share of those that the rules claim, and FP the share of the others. The rules "
        "are as learned, with no proof. Smoothed rates are means over six iterations."
    )
    headers = ("iteration", "runs", "TP", "FP", "smoothed TP", "smoothed FP")
    for name, curve in measured.curves.items():
        table = Table(*(Column(each, justify="right") for each in headers), title=name, box=None)
        for row in curve.rows():
            iteration, runs, *rates = row.values()
            shown = ("-" if math.isnan(rate) else f"{rate:.1%}" for rate in rates)
            table.add_row(str(iteration), f"{runs:,}", *shown)
        console.print("", table)
