"""The pitch as reports draw it, in metres, with the goal under attack at the top."""

import math

from uncheese.runs import State, Values
from uncheese.soccer.pitch import BOX_DEPTH, BOX_HALF_WIDTH, GOAL_HALF_WIDTH, HALF_WIDTH, LENGTH
from uncheese.view import INK, Area, Bounds, Line, Marker, Point, Shape, View, arc, rectangle, wedge

GRASS, MOWN_GRASS, CHALK = "#dcebd6", "#d4e6cd", "#ffffff"
HOME, AWAY, KEEPER_SPOT = "#1d5fbf", "#c2410c", "#c4a7f0"
STRIPES = 20
CIRCLE_RADIUS, PENALTY_SPOT = 9.15, 11.0
GOAL_AREA_HALF_WIDTH, GOAL_AREA_DEPTH, NET_DEPTH = 9.16, 5.5, 2.0


class Pitch(View):
    """Draws the soccer game.

    Another soccer game can keep the ground, and override the rest to convert to metres.
    """

    title = "Pitch"
    extent = (-HALF_WIDTH - 3, HALF_WIDTH + 3, LENGTH + 4, -4)
    close_up = (-HALF_WIDTH - 3, HALF_WIDTH + 3, 48, -4)

    def ground(self) -> list[Shape]:
        across, stripe = (-HALF_WIDTH, HALF_WIDTH), LENGTH / STRIPES
        grass = [Area(rectangle(self.extent[:2], self.extent[2:]), GRASS)] + [
            Area(rectangle(across, (index * stripe, (index + 1) * stripe)), MOWN_GRASS)
            for index in range(0, STRIPES, 2)
        ]
        near_end = _markings_of_one_half()
        far_end = [[(x, LENGTH - z) for x, z in line] for line in near_end]
        chalk = [Line(line, CHALK, width=2) for line in near_end + far_end]
        net = _box(GOAL_HALF_WIDTH, -NET_DEPTH)
        return [*grass, *chalk, Line(net), Line([(x, LENGTH - z) for x, z in net])]

    def scene(self, state: State) -> list[Shape]:
        flight = [(x, z) for x, z, _ in [*state["ball_path"], state["ball"]]]
        return self.match(state["home"], state["away"], flight, state["controlled"])

    def match(
        self, home: list[Point], away: list[Point], ball: list[Point], steered: int | None = None
    ) -> list[Shape]:
        """Returns the shapes of one moment.

        `ball` is its way through this step, and `steered` a place in `home`.
        """
        is_duel = len(home) + len(away) <= 3  # the trails of two whole teams would hide the play
        players = [Marker([spot], HOME, "attacker", trail=is_duel) for spot in home]
        if steered is not None:
            players[steered] = Marker([home[steered]], HOME, "steered", "diamond", 15, is_duel)
        players += [Marker([spot], AWAY, "defender", "square", 9, is_duel) for spot in away]
        return [*players, Marker(ball, INK, "ball", size=7, trail=True)]

    def rule(self, bounds: Bounds) -> list[Shape]:
        if "x" in bounds and "z" in bounds:
            return [Area(rectangle(bounds["x"], bounds["z"]), label="where to aim")]
        people = {"shooter": Area([], label="shooter"), "goalie": Area([], KEEPER_SPOT, "goalie")}
        return [
            _standing_room(name, area, bounds)
            for name, area in people.items()
            if {f"{name}_x", f"{name}_z"} <= bounds.keys()
        ]

    def place(self, parameters: Values) -> Point | None:
        for x, z in (("x", "z"), ("shooter_x", "shooter_z")):
            if x in parameters and z in parameters:
                return parameters[x], parameters[z]
        return None


def _standing_room(name: str, style: Area, bounds: Bounds) -> Area:
    """A wedge about the goal for the polar conditions, cut to those on x and z."""
    radii = bounds.get(f"{name}_dist", (0, 2 * LENGTH))
    angles = bounds.get(f"{name}_angle", (-90, 90))
    area = Area(wedge((0, 0), radii, angles), style.colour, style.label)
    return area.within(bounds[f"{name}_x"], bounds[f"{name}_z"])


def _markings_of_one_half() -> list[list[Point]]:
    past_the_box = math.degrees(math.acos((BOX_DEPTH - PENALTY_SPOT) / CIRCLE_RADIUS))
    return [
        [*_box(HALF_WIDTH, LENGTH / 2), (-HALF_WIDTH, 0)],
        _box(BOX_HALF_WIDTH, BOX_DEPTH),
        _box(GOAL_AREA_HALF_WIDTH, GOAL_AREA_DEPTH),
        arc((0, PENALTY_SPOT), CIRCLE_RADIUS, (-past_the_box, past_the_box)),
        arc((0, LENGTH / 2), CIRCLE_RADIUS, (90, 270)),
        rectangle((-0.15, 0.15), (PENALTY_SPOT - 0.15, PENALTY_SPOT + 0.15)),
    ]


def _box(half_width: float, depth: float) -> list[Point]:
    """Three sides, open to the goal line."""
    return [(-half_width, 0), (-half_width, depth), (half_width, depth), (half_width, 0)]
