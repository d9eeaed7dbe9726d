"""What a study has learned, as plain data that outlives any change to the searches."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from uncheese.runs import Fault, Inputs, Move, PolicyRule, Recording, Values
from uncheese.signatures import Signature, Signed, could_be

Interval = tuple[float, float]
_LEFT_OUT_IF_EMPTY = Field(exclude_if=lambda value: not value)
_LEFT_OUT_IF_NONE = Field(exclude_if=lambda value: value is None)

KIND = "^[a-z][a-z_]*$"  # it is part of a file's name
SHOWN_ROUNDS = 5  # of a loop, in a replay


def _check_move(move: Move) -> Move:
    if (move.action is None) == (move.index is None):
        raise ValueError('give it an "action", such as {"action": "JUMP"}.')
    return move


Moves = list[Annotated[Move, AfterValidator(_check_move)]]


class Record(BaseModel):
    """The base of all stored data."""

    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="constants")


class Rate(Record):
    """A count of successes, with its 95% interval."""

    successes: int
    trials: int
    interval: Interval


class Measure(Record):
    """A rate, or a metric's mean, with its 95% interval."""

    successes: int | None = None
    mean: float | None = None  # in place of `successes`, for a numeric metric
    deviation: float | None = None  # the standard deviation of one run's metric
    range: Interval | None = None  # the values that the mean counts; one beyond counts as its end
    plain_mean: float | None = None  # of the values as they came, if any lay beyond the range
    trials: int
    interval: Interval

    @property
    def estimate(self) -> float:
        return (self.successes or 0) / max(self.trials, 1) if self.mean is None else self.mean


class Tolerance(Record):
    """How far one value can move, the others held still, before most runs fail."""

    name: str
    action: int | None = None  # its action's place in the finding; None for the setup
    value: Any
    bounds: Interval | None = None
    choices: list[Any] | None = None
    tried: int | None = None  # how many choices, if not all


class Leeway(Record):
    """How exact a player must be: the tolerance of each value, and of the timing."""

    rooms: list[Tolerance] = []
    early: Rate | None = None  # with one input a step early
    late: Rate | None = None
    reaction: Rate | None = None  # of a policy that sees the state late
    reaction_seconds: float | None = None  # how late; None for one step of unknown length


class WaySearch(Record):
    """How hard a way out of a soft-lock was looked for."""

    steps: int
    states: int  # that it reached
    last_new_at: int  # the steps after which it reached no other
    is_exhaustive: bool  # it tried every action in each of them
    longest_run: int  # in steps, for a way that only opens after a wait
    unfinished: list[str] = []  # the fields that were still changing when its steps ran out
    steps_before: int | None = None  # that a search took to finish from one move earlier
    way_before: Moves = []  # the moves with which it did


class FailingLine(Record):
    """A line of the game's code that failed the first time that it ran."""

    file: str
    function: str
    text: str


class Site(Record):
    """Where a finding happened, and how the state there differed from that at the reset."""

    steps_after: int = Field(ge=0)  # of its actions, which do the thing there
    position: dict[str, float] = {}
    reach: float = 0  # along each axis, within which a player counts as being there
    level: dict[str, Interval] = {}  # how far along each axis the search had got
    values: dict[str, bool | int | str] = {}  # of the room, and of flags and texts
    counts: dict[str, int] = {}
    line: Annotated[FailingLine | None, _LEFT_OUT_IF_EMPTY] = None


class Finding(Record):
    """Inputs that bring about what an oracle watches for. A hunt's leads have the same shape."""

    kind: Annotated[str, Field(pattern=KIND)]  # the word for it, such as "exploit" or "crash"
    oracle: str
    name: str | None = None  # of the `never` rule, or of what a route reaches
    # Whether it claims that it happened, how often it does, or that it beats the baseline.
    evidence: Literal["once", "rate", "mean"] = "once"
    setup: Values = {}
    parameters: Values = {}
    seed: int
    actions: Moves
    policy: list[PolicyRule] = []  # which plays on after the actions
    player: Annotated[str | None, _LEFT_OUT_IF_EMPTY] = None  # the bot, for the other turns
    turns: int = Field(default=0, ge=0)  # the most that the policy and the bot played
    loop: Moves = []  # one round, which is repeated after the actions
    gain: dict[str, float] = {}  # by field, in one round on average
    rounds: int = Field(default=0, ge=0)  # that the gain was seen for
    successes: int  # for a mean, the seeds on which it beat the baseline
    trials: int
    mean: Annotated[float | None, _LEFT_OUT_IF_NONE] = None  # of the goal's number
    interval: Interval  # of the mean, or else of the rate
    baseline: Annotated[Measure | None, _LEFT_OUT_IF_NONE] = None  # on the same seeds
    # By how much its mean is better than the baseline's, which is what was proved.
    advantage: Annotated[Measure | None, _LEFT_OUT_IF_NONE] = None
    faults: int = 0  # trials that crashed or hung, and so did not succeed
    skipped: int = 0  # actions not sent in all trials together, as they were not legal
    same_on_every_seed: bool = False
    recurs: bool | None = True  # whether a bug or fault came back; None if it was not tried
    copies: int = 0  # other inputs seen that do the same thing
    # For one that is too rare to measure: on how many seeds the search met it, in how many runs.
    sightings: tuple[int, int] | None = None
    leeway: Leeway | None = None
    fault: Fault | None = None
    detail: str = ""  # what the oracle saw, where the game said nothing
    # The other errors that the same step logged after it, and that were never seen without it.
    followed_by: Annotated[list[str], _LEFT_OUT_IF_EMPTY] = []
    search: WaySearch | None = None
    signature: Signature
    site: Site | None = None
    # The game's actions then, which tell a renamed one from a removed.
    offered: list[str] | None = None
    # The other errors and escapes that the game had then, by oracle, which tell a new one.
    beside: dict[str, list[Signature]] = {}
    recordings: list[Recording] = []

    @property
    def cause(self) -> str:
        """What the game or the oracle said, and where in the source, in one line."""
        said = self.fault.message if self.fault else self.detail or self.kind
        return " at ".join(filter(None, [said.rstrip("."), self.signature.code]))

    def could_become(self, other: Signed) -> bool:
        """Whether a hit on a patched build could be this finding, and none that was beside it."""
        beside = self.beside.get(self.oracle, ())
        return could_be(self, other) and not any(map(other.signature.matches, beside))

    @property
    def inputs(self) -> Inputs:
        actions, policy = (
            (*self.actions, *self.loop * min(self.rounds, SHOWN_ROUNDS)),
            tuple(self.policy),
        )
        inputs = Inputs(self.setup, actions, self.parameters, policy=policy, turns=self.turns)
        return replace(inputs, has_bot=bool(self.player))


class Rule(Record):
    """Conditions on parameters, features and sums. What it leaves out does not matter to it."""

    bounds: dict[str, Interval] = {}
    choices: dict[str, list[Any]] = {}
    unbounded: dict[str, Literal["below", "above"]] = {}  # where a bound is only the range's end
    # By loadout: at least one of each inner list is picked.
    has: Annotated[dict[str, list[list[Any]]], _LEFT_OUT_IF_EMPTY] = {}
    # What `choices` leaves out, where that is the shorter list.
    any_but: Annotated[dict[str, list[Any]], _LEFT_OUT_IF_EMPTY] = {}
    # Its parts that may fall short. Its proof and its share count them all the same.
    doubts: Annotated[list["Rule"], _LEFT_OUT_IF_EMPTY] = []


class Region(Measure):
    """Touching rules, or one recommended setting. A map's leads have the same shape."""

    rules: list[Rule]
    share: float  # of the space
    summary: Rule | None = None  # the plainest proved rule for it, unless it is just one rule
    summary_covers: float | None = None  # the share of it that this holds
    parameters: Values = {}  # of a setting, which has no rules
    is_in_band: bool = False  # a target band, and so it is wanted
    faults: int = 0
    offered: list[str] | None = None  # as in a finding
    recordings: list[Recording] = []


class Ranked(Measure):
    """How one choice does, with every other parameter drawn evenly."""

    choice: Any
    never_worth_taking: bool = False


class Pair(Measure):
    """How two choices do together, with all else drawn evenly."""

    picks: list[tuple[str, Any]]  # each a parameter's name and a choice
    alone: list[float | None]  # how each does without the other, if it was played so


class Nearest(Record):
    """The lowest hint that a hunt saw."""

    hint: float
    at_start: float
    actions: list[Move]
    recordings: list[Recording] = []


class Gain(Record):
    """A stretch of play that gains something each time that it is repeated."""

    lead_in: list[Move]
    loop: list[Move]
    changes: dict[str, float]  # by field, in one round on average
    rounds: int  # that it was seen for, in each of its runs
    runs: int


class Heat(Record):
    """How often the player was in each place of one room."""

    room: str = ""
    places: list[tuple[int, int, int]]  # the index along each axis, and the visits


class FieldRange(Record):
    """What one field of the state was seen to hold."""

    name: str
    range: Interval | None = None  # of a number
    values: list[Any] | None = None  # all of them, unless there were many


class Coverage(Record):
    """Where a search went."""

    axes: list[str] = []  # one or two fields, or none if nothing in the state is like a position
    is_named: bool = False  # the scenario or their names say so, and not only how they change
    widths: list[float] = []  # of a place, along each
    rooms: list[Heat] = []
    fields: list[FieldRange] = []
    idle_actions: list[str] = []  # played often, and nothing changed
    unplayed_actions: list[str] = []
    growth: list[tuple[int, int]] = []  # steps, and the places by then; unless named, values too
    is_growing: bool = False

    @property
    def ranges(self) -> dict[str, Interval]:
        return {each.name: each.range for each in self.fields if each.range}

    @property
    def places(self) -> int:
        return sum(len(room.places) for room in self.rooms)


class Way(Record):
    """Moves after the opening that lead deep into a game, for a later study to start from."""

    seed: int
    parameters: Values = {}
    actions: tuple[Move, ...]
    functions: dict[str, int] = {}  # that it runs, each with the moves that this takes


class CodeRun(Record):
    """The blocks of the game's code that have run, by name."""

    plain: list[str] = []
    by_shortcuts: list[str] = []  # and in no plain run

    @property
    def blocks(self) -> set[str]:
        return {*self.plain, *self.by_shortcuts}


class LevelPicture(Record):
    """A picture of one scene of the game, from above in three dimensions."""

    scene: str  # as the state names it, or nothing if the state names none
    picture: str  # a PNG in base64
    extent: tuple[float, float, float, float]  # its left, right, bottom and top edges


class Pictures(Record):
    """What a game has drawn for a study's report."""

    levels: list[LevelPicture] = []
    films: list[Recording] = []  # of findings, with frames


class ScanEffort(Record):
    """What a scan spent on what no one run can show."""

    examined_states: int = 0  # from which it looked for a way on
    way_out_steps: int = 0
    loops_tried: int = 0
    is_deaf: bool = False  # whatever it played, the game showed the same states


class PartCost(Record):
    """What one part of a search has spent, and what it has found for that."""

    name: str
    runs: int
    steps: int
    news: float = 0.0  # by how much it has made the archive grow, if it explores


class Results(Record):
    """All that a study has found."""

    findings: list[Finding] = []
    leads: list[Finding] = []
    regions: list[Region] = []
    region_leads: list[Region] = []
    recommended: list[Region] = []  # settings in the target band
    overall: Measure | None = None  # from evenly drawn runs
    rankings: dict[str, list[Ranked]] = {}  # by parameter, the strongest choice first
    pairs: list[Pair] = []
    # For a band, by parameter: the estimate at its lowest value, its middle and its highest.
    courses: dict[str, tuple[float, float, float]] = {}
    regions_share: float | None = None  # of the space, where regions overlap
    estimated_share: float | None = None  # that looks too easy or in the band, with rules or not
    too_small: list[Rule] = []  # narrower than the scenario's precision, so never tested
    # By parameter, the most important first: how often redrawing it alone leaves the regions.
    importance: dict[str, float] = {}
    unseen_share: float | None = None  # a clear sweet spot larger than this would have been found
    baseline: Measure | None = None  # the mean that a hunt for a number must beat
    nearest: Nearest | None = None
    policies_tried: int = 0
    gains: list[Gain] = []
    routes: list[Finding] = []  # to what a scan should be able to reach
    reached: dict[str, bool] = {}
    scan_effort: ScanEffort | None = None
    coverage: Coverage | None = None
    code: CodeRun = CodeRun()
    ways: list[Way] = []
    error_spent: dict[str, float] = {}  # by oracle
    leaks: bool = False  # an audit showed that runs in a used process differ from first runs
    silenced: list[Finding] = []  # the accepted findings that were met again, with their copies
    absences: dict[str, str] = {}  # by formula, why no state could answer it, or nothing
    notes: list[str] = []  # sentences for the summary
    parts: list[PartCost] = []

    @property
    def share(self) -> float:
        """The share of the space that the regions cover."""
        return self.regions_share or sum(region.share for region in self.regions)
