from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from uncheese.cli import options


def replay(
    finding: Annotated[Path, Argument(metavar="FINDING", help="A finding's or a region's file.")],
    seed: Annotated[
        int | None, Option(metavar="N", help="Default: the seed of the recorded run.")
    ] = None,
    watch: Annotated[
        bool, Option("--watch", help="Play at human speed, for a game with a window.")
    ] = False,
    gif: Annotated[Path | None, Option(metavar="FILE", help="Save the run as a GIF.")] = None,
    attach: options.Attach = False,
) -> None:
    """Play a finding again on the live game, step by step.

    If it departs from the recorded run, the first step and field that differ are named.
    """
    from rich.console import Console

    from uncheese.report.replay_text import print_replay
    from uncheese.report.terminal import say
    from uncheese.study.replay import replay as play_again

    console, tell = Console(), partial(say, Console(stderr=True), style="yellow")
    played = play_again(finding, seed=seed, watch=watch, invite=tell if attach else None)
    print_replay(console, played)
    if gif:
        from uncheese.report.drawing import Drawing
        from uncheese.report.gif import write_gif

        drawing = Drawing(played.scenario)
        write_gif(played.live, drawing, played.step_seconds, gif)
        for problem in drawing.problems:
            tell(problem)
        say(console, f"Wrote {gif}")
