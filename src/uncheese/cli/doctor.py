from functools import partial
from typing import TYPE_CHECKING

import typer

from uncheese.cli import options
from uncheese.cli.output import print_json

if TYPE_CHECKING:
    from uncheese.connecting.checks import Check

FAILED_STATUS = 1
COLOURS = {"ok": "green", "remark": "yellow", "problem": "red"}
INDENT = "\n" + " " * 17


def doctor(
    scenario: options.ScenarioPath, attach: options.Attach = False, as_json: options.Json = False
) -> None:
    """Check that a game is connected properly.

    Exits with status 1 on a problem. A remark is no failure.
    """
    from uncheese.connecting.doctor import examine
    from uncheese.scenario.file import load_scenario

    loaded, tell = load_scenario(scenario), partial(typer.echo, err=True)
    if not attach:
        tell(f"Starting the game, which has {loaded.game.start_timeout:g} s to answer.")
    checks = []
    for check in examine(loaded, tell if attach else None):
        checks.append(check)
        if not as_json:
            _print(check)
    passed = all(check.status != "problem" for check in checks)
    if as_json:
        print_json({"passed": passed, "checks": [check._asdict() for check in checks]})
    else:
        typer.echo("The game is ready." if passed else "Mend that, and run the doctor again.")
    if not passed:
        raise typer.Exit(FAILED_STATUS)


def _print(check: "Check") -> None:
    from uncheese.report.words import printable

    text = printable("\n".join(filter(None, [check.text, check.remedy]))).replace("\n", INDENT)
    typer.echo(f"{typer.style(f'{check.status:8}', COLOURS[check.status])}{check.topic:9}{text}")
