"""Draws Google Research Football on the sample game's pitch."""

from uncheese.soccer.pitch import HALF_WIDTH, LENGTH
from uncheese.soccer.view import Pitch
from uncheese.view import Area, rectangle


def metres(x, y):
    """Across the pitch, and out from the goal under attack."""
    return y / 0.42 * HALF_WIDTH, (1 - x) * LENGTH / 2


class FootballPitch(Pitch):
    def scene(self, state):
        attackers, defenders, ball = (
            [metres(each["x"], each["y"]) for each in group]
            for group in (state["attackers"], state["defenders"], [state["ball"]])
        )
        return self.match(attackers, defenders, ball)

    def rule(self, bounds):
        across, out = zip(*map(metres, bounds["shooter_x"], bounds["shooter_y"]), strict=True)
        return [Area(rectangle(across, out), label="shooter")]

    def place(self, parameters):
        if "shooter_x" not in parameters:
            return None
        return metres(parameters["shooter_x"], parameters["shooter_y"])
