"""The situations that a run can start from."""

from random import Random

from uncheese import InvalidSetup
from uncheese.soccer.match import Match, Team
from uncheese.soccer.pitch import AWAY_GOAL, CENTRE, HALF_WIDTH, HOME_GOAL, towards
from uncheese.soccer.settings import Settings
from uncheese.soccer.tactics import FORMATION

CORNER_FLAG = HALF_WIDTH - 0.3 + 0.3j
# Both in the order of the formation: four backs, four midfielders, two forwards.
CORNER_ATTACK = [
    *(-12 + 46j, -9 + 12j, 1 + 13j, 12 + 44j),
    *(-15 + 19j, -2 + 23j, 15 + 20j, CORNER_FLAG),
    *(-3 + 8j, 6 + 8j),
]
CORNER_DEFENCE = [
    *(-8 + 10.5j, -2.5 + 6.5j, 5 + 6.5j, 3.3 + 0.6j),
    *(-5 + 16j, 1 + 11.5j, 11 + 4j, 13 + 17j),
    *(-1 + 21j, 8 + 40j),
]


def line_up(settings: Settings, rng: Random) -> Match:
    starts = {"kickoff": _kickoff, "corner": _corner, "shooter-goalie": _shooter_goalie}
    if not isinstance(settings.start, str) or settings.start not in starts:
        raise InvalidSetup(f"start must be one of {', '.join(starts)}, not {settings.start!r}")
    return starts[settings.start](settings, rng)


def _kickoff(settings: Settings, rng: Random) -> Match:
    own_half = [22j + place * 0.78 for place in FORMATION]
    attack = [HOME_GOAL - spot for spot in _roughly(own_half, rng)]
    attack[-1] = CENTRE
    home = Team(HOME_GOAL, HOME_GOAL - 2j, attack)
    away = Team(AWAY_GOAL, AWAY_GOAL + 2j, _roughly(own_half, rng))
    return Match(settings, rng, home, away, starter=home.outfield[-1])


def _corner(settings: Settings, rng: Random) -> Match:
    taker = CORNER_ATTACK.index(CORNER_FLAG)
    attack = _roughly(CORNER_ATTACK, rng)
    attack[taker] = CORNER_FLAG
    home = Team(HOME_GOAL, HOME_GOAL - 12j, attack)
    away = Team(AWAY_GOAL, AWAY_GOAL + 1j, _roughly(CORNER_DEFENCE, rng))
    # As the kick comes in, the attackers step towards the goal and the taker onto the pitch.
    home.set_piece = [towards(spot, AWAY_GOAL, 1) for spot in attack]
    home.set_piece[taker] += 6j
    away.set_piece = CORNER_DEFENCE
    return Match(settings, rng, home, away, starter=home.outfield[taker])


def _shooter_goalie(settings: Settings, rng: Random) -> Match:
    home = Team(HOME_GOAL, None, [complex(settings.shooter_x, settings.shooter_z)])
    away = Team(AWAY_GOAL, complex(settings.goalie_x, settings.goalie_z), [])
    return Match(settings, rng, home, away, starter=home.outfield[0])


def _roughly(spots: list[complex], rng: Random) -> list[complex]:
    return [spot + complex(rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5)) for spot in spots]
