"""The referee's games as uncheese's Python games, which spares them the cost of a pipe.

A worker imports this at each start of the game, so it imports nothing heavy.
"""

import sys
from pathlib import Path

REFEREE = Path(__file__).with_name("referee")
sys.path.append(str(REFEREE))  # its modules are plain scripts

import more_games  # noqa: E402
from games import GAMES as REFEREE_GAMES  # noqa: E402

MORE_GAMES = (more_games.Ledge, more_games.Keys, more_games.Cards, more_games.Putt)
GAMES = REFEREE_GAMES | {game.__name__.lower(): game for game in MORE_GAMES}


class Referee:
    """The setup names the game and its variant, and for the vault, what became of its wall."""

    game = None

    def reset(self, seed, setup):
        if self.game is None:
            self.game = GAMES[setup["game"]](setup["variant"])
            if wall := setup.get("wall"):
                x, y = self.game.fault
                self.game.fault = (x, y + 1 if y < 8 else y - 1) if wall == "moved" else None
        self.game.reset(seed, setup)
        return self.game.state()

    def step(self, action, args):
        self.game.step(action, args)
        return self.game.state()

    def legal(self):
        return self.game.legal()

    def done(self):
        return self.game.done


def __getattr__(name):
    """`benchmarks.referee_classes:vault` is a class with the vault's actions."""
    if name not in GAMES:
        raise AttributeError(name)
    return type(name, (Referee,), {"actions": GAMES[name].actions})
