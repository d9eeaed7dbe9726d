"""What a search asks for and what it is told. This is all that it knows of a game."""

import math
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple, Protocol, Self

from annotated_types import Interval
from pydantic import ConfigDict, Field, with_config

from uncheese.offers import Worth, is_offer
from uncheese.patterns import compiled, fitting, unmet
from uncheese.signatures import Signature
from uncheese.source import Code

State = dict[str, Any]
Values = dict[str, Any]
Row = dict[str, float]  # a state's numbers by their names
# Automatic ones are copies of an object. After an approximate one, numbers may differ a little.
SnapshotKind = Literal["own", "automatic", "approximate"]

GOAL = "goal"  # the name of the oracle for the scenario's goal
ERROR = "error"  # and of that for the errors that a game logs
ESCAPE = "escape"  # and of that for a player who leaves the level
SCENE, ROOM = "scene", "room"  # the fields of a Godot game's state that name scene files
SCREEN = "screen"  # the field of a state that names what is open
IN_MENU = "in_menu"  # a flag in a state, which is false while the listed actions steer a player
WAY_OUT = "way_out"  # the field in which a game may say where a player has left the level
ALIVE, IN_BOUNDS = "alive", "in_bounds"  # flags in a state, which are false for a lost player
MAX_HOLD = 1_000_000
SEED_COUNT = 2**31  # every engine's integers, and JSON's numbers, hold these
KEPT_RESETS = 64  # that a worker can load again, which is more than a race plays of one plan


@dataclass(frozen=True)
class Move:
    """One action, held for some steps. An index plays `legal[index % len(legal)]`."""

    action: str | None = None
    args: Values = field(default_factory=dict)
    hold: Annotated[int, Interval(ge=1, le=MAX_HOLD)] = 1  # checked where it is read from a file
    index: int | None = None

    def __hash__(self) -> int:
        return hash((self.action, self.hold, self.index, repr(self.args) if self.args else None))


@with_config(ConfigDict(extra="forbid", validate_by_name=True, serialize_by_alias=True))
@dataclass(frozen=True, kw_only=True)
class PolicyRule:
    """One rule of a policy. Each turn plays the first that holds for some legal action."""

    condition: Annotated[str | None, Field(alias="if")] = None  # an expression, or else always
    action: str | None = None
    like: str | None = None  # a pattern, in place of an action
    args: Values = field(default_factory=dict)
    hold: Annotated[int, Interval(ge=1, le=MAX_HOLD)] = 1

    def __post_init__(self) -> None:
        if (self.action is None) == (self.like is None):
            raise ValueError('give a rule an "action", or a pattern under "like", and not both.')
        compiled(self.like or "")

    def __hash__(self) -> int:
        return hash((self.condition, self.like, self.move))

    @classmethod
    def of(cls, condition: str | None, move: Move) -> Self:
        assert move.action is not None
        return cls(condition=condition, action=move.action, args=move.args, hold=move.hold)

    @property
    def move(self) -> Move:
        """Its move. That of a pattern has no action yet."""
        return Move(self.action, self.args, self.hold)

    @property
    def name(self) -> str:
        return self.like or self.action or ""

    @property
    def words(self) -> list[str]:
        """The names under which its condition reads parts of an action's name."""
        return list(compiled(self.like or "").groupindex)

    def fitting(self, actions: Sequence[str]) -> dict[str, dict[str, str]]:
        """Returns those of some actions that it could play, each with its words."""
        if self.like is not None:
            return fitting(self.like, tuple(actions))
        return {self.name: {}} if self.action in actions else {}


Policy = tuple[PolicyRule, ...]


class Mistakes(NamedTuple):
    """How often a player presses something other than what was meant."""

    share: float  # of the moves
    after: int = 0  # moves, which are the opening's


@dataclass(frozen=True)
class Inputs:
    """Everything that a run depends on but its seed."""

    setup: Values = field(default_factory=dict)
    actions: tuple[Move, ...] = ()
    parameters: Values = field(default_factory=dict)  # by name, as expressions see them
    # An index cannot say how its action is played: the one that it lands on is looked up here.
    styles: tuple[dict[str, Move], ...] = ()
    policy: Policy = ()  # which plays on after the actions
    turns: int = 0  # the most that the policy or the bot plays
    has_bot: bool = False  # the scenario's own function takes the turns for which no rule holds
    mistakes: Mistakes | None = None
    closers: frozenset[str] = frozenset()  # offers on which no index lands

    @property
    def plays_on(self) -> bool:
        """Whether a policy or a bot goes on after its actions."""
        return bool(self.policy) or self.has_bot

    @property
    def action_names(self) -> list[str]:
        """The actions that its moves and its rules name, each once."""
        names = (*(move.action for move in self.actions), *(rule.action for rule in self.policy))
        return [name for name in dict.fromkeys(names) if name is not None]

    @property
    def steps(self) -> int:
        """The most steps that a run of these inputs can take."""
        steps = sum(move.hold for move in self.actions)
        for by_action in filter(None, self.styles):
            steps += max(move.hold for move in by_action.values()) - 1
        return steps + self.turns * max((rule.hold for rule in self.policy), default=self.has_bot)

    def as_script(self, moves: tuple[Move, ...]) -> "Inputs":
        """Returns inputs with the same start that play just these moves."""
        return Inputs(self.setup, moves, self.parameters)

    def first(self, moves: int | None) -> Self:
        """Returns these inputs with only their first moves."""
        first = replace(self, actions=self.actions[:moves], styles=self.styles[:moves])
        if moves is None or not self.turns:
            return first
        return replace(first, turns=min(moves - len(first.actions), self.turns))

    def last(self, moves: int) -> Self:
        """Returns these inputs with only their last moves."""
        start = len(self.actions) - moves
        return replace(self, actions=self.actions[start:], styles=self.styles[start:])

    def last_steps(self, steps: int) -> tuple[Move, ...]:
        """Returns the moves of its last steps, of which the first may be held for less."""
        last: list[Move] = []
        for move in reversed(self.actions):
            if steps > 0:
                last.append(replace(move, hold=min(move.hold, steps)))
                steps -= move.hold
        return tuple(reversed(last))

    def styled(self, position: int, action: str) -> Move:
        """Returns how the action that an index landed on is played."""
        styles = self.styles[position] if self.styles else {}
        return styles.get(action) or Move(action)


def merged(moves: Iterable[Move]) -> tuple[Move, ...]:
    """Returns moves that play the same, with like neighbours joined into one hold."""
    joined: list[Move] = []
    for move in moves:
        last = joined[-1] if joined else None
        is_alike = last and move.action and (last.action, last.args) == (move.action, move.args)
        if last and is_alike and last.hold + move.hold <= MAX_HOLD:
            joined[-1] = Move(move.action, move.args, last.hold + move.hold)
        else:
            joined.append(move)
    return tuple(joined)


def follow_up_steps(step_seconds: float | None) -> int:
    """Returns the steps after which a fall is taken to be endless: 300, and at least 10 s."""
    return max(300, round(10 / (step_seconds or 1)))


class Playthrough(Protocol):
    """A run in progress, as a player sees it."""

    steps: int  # with those that were taken back
    played: list[Move]
    row: Row  # the numbers of the state, if the run observes them
    worths: dict[str, Worth]  # what its offers have brought, for the search to learn from
    needed_rules: set[int]  # the places of those without which it would have played otherwise

    @property
    def legal(self) -> Sequence[str]: ...

    @property
    def is_over(self) -> bool: ...

    @property
    def can_undo(self) -> bool:
        """Whether it has a snapshot to go back to, and has hit nothing that an undo would lose."""

    @property
    def names(self) -> Values:
        """What a policy sees, which is some steps old if the run has a delay."""

    @property
    def state(self) -> State: ...

    @property
    def begun(self) -> frozenset[str]:
        """The blocks of code that ran in the last move, and not in the one before."""

    def action_at(self, index: int) -> str | None:
        """Returns the legal action that an index lands on, if there is any."""

    def bots_move(self) -> Move | None:
        """Returns what the scenario's bot would play now, if it has one and that goes on."""

    def play(self, move: Move, *, is_as_asked: bool = False, rule: int | None = None) -> None:
        """Plays a legal move by name. Unless the request lists it so, it is noted for a crash."""

    def skip(self) -> None:
        """Passes over a move of the script that is not legal."""

    def save(self) -> None:
        """Takes a snapshot, if the run takes any."""

    def undo(self) -> None:
        """Goes back to the last snapshot."""


class Player(Protocol):
    """Chooses some of a run's moves. It is pickled, and plays inside the worker.

    The outcome lists the moves that were played, so any run replays as a script.
    """

    @property
    def most_steps(self) -> int: ...

    def play(self, game: Playthrough) -> None: ...


class Patience(NamedTuple):
    """When a search gives up on a policy that gets nowhere."""

    turns: int  # in a row, that bring no new state
    fields: tuple[str, ...]  # that tell states apart


class Purpose(StrEnum):
    """Why a run is played."""

    SEARCH = "search"
    CONFIRM = "confirm"  # it tests or measures a rate
    TRIAGE = "triage"  # it looks into a hit that needs no rate
    AUDIT = "audit"  # it plays a run of a proof again, in a new process or at real speed
    PREFLIGHT = "preflight"  # it checks the game
    LOOK_AHEAD = "look ahead"  # it takes shortcuts, so nothing that it hits is a finding


@dataclass(frozen=True)
class Run:
    """A request to play some inputs on one seed."""

    inputs: Inputs
    seed: int
    purpose: Purpose = Purpose.SEARCH
    observe: bool = False  # measure the hint and the state's numbers after each action
    record: bool = False  # keep whole states and pictures, for a replay
    new_process: bool = False  # replace every game process first, so that this run is one's first
    pace: float = 0.0  # the least seconds that each step takes, to play at real speed
    step_limit: int | None = None  # counted from the reset, for a length in game time
    snapshot: bytes | None = None  # from an earlier outcome, to begin at in place of the reset
    save_every: int = 0  # moves between the snapshots that it takes, or 0 for none
    players: tuple[Player, ...] = ()  # that go on in turn when its inputs are over
    patience: Patience | None = None
    delay: int = 0  # steps by which its policy sees the state late
    follow_up: int = 0  # steps to set aside, since a scan plays on to see how a fall ends
    follows_up: bool = True
    known: tuple[Signature, ...] = ()  # of escapes, which it need not see through again

    @property
    def steps(self) -> int:
        """The most steps that it can take."""
        script = min(self.inputs.steps, self.step_limit or SEED_COUNT)
        return script + self.follow_up + sum(player.most_steps for player in self.players)

    @property
    def uses_snapshots(self) -> bool:
        """Whether it loads or saves one. What it hits then counts only once it is played again."""
        return self.snapshot is not None or self.save_every > 0

    @property
    def is_sample(self) -> bool:
        """Whether it belongs in a study's counts and its table of runs."""
        return self.purpose in (Purpose.SEARCH, Purpose.CONFIRM)


class Ending(StrEnum):
    """Why a run stopped. What it hit is in its outcome's `hits`."""

    GOAL = "goal"  # the scenario has its answer
    FAILED = "unless"  # the goal's `unless` held
    BROKEN = "broken"  # an oracle saw a state from which no play means anything
    TERMINATED = "done"  # the game said so
    TRUNCATED = "exhausted"  # the actions ran out
    INVALID = "invalid"  # no such start
    CRASH = "crash"  # the game died, reported an error or broke the protocol
    HANG = "hang"
    UNREADABLE = "unreadable"  # an expression failed on the state


# A success or a failure
JUDGED = (Ending.GOAL, Ending.FAILED, Ending.BROKEN, Ending.TERMINATED, Ending.TRUNCATED)
DEADLY = (Ending.FAILED, Ending.BROKEN, Ending.TERMINATED)


@dataclass(frozen=True)
class Fault:
    """What went wrong in a run, in the game's own words."""

    message: str
    exit_status: int | None = None
    log: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hit:
    """Something that an oracle saw in a run."""

    oracle: str
    step: int
    signature: Signature
    fault: Fault | None = None  # where the game itself said what was wrong
    detail: str = ""  # or else what the oracle saw, in words
    lasted: int = 1  # the steps that it took to tell, since the state in which it began
    moves: tuple[Move, ...] | None = None  # that led to it, if a player took them back


@dataclass(frozen=True)
class Moment:
    """One recorded step."""

    step: int
    move: Move | None  # what led here; None after the reset
    state: State
    frame: str | None = None  # a PNG or a WebP in base64
    rule: int | None = None  # the place in the policy of the rule that chose the move


@dataclass(frozen=True)
class Recording:
    """One run as it was seen. A long one keeps evenly spaced moments, and its last."""

    inputs: Inputs
    seed: int
    ending: Ending
    moments: tuple[Moment, ...]


@dataclass(frozen=True)
class Readings:
    """The state's numbers: a row for the reset, and one after each action played."""

    names: tuple[str, ...]
    numbers: "array[float]"  # row after row; NaN where a state lacked the field
    is_partial: bool = False  # the state is large, so fields that did not change are left out
    texts: dict[float, str] = field(default_factory=dict)  # the strings behind its numbers
    flags: tuple[str, ...] = ()  # the fields that are true or false

    def rows(self) -> list[dict[str, float]]:
        """Returns each row's numbers by their names."""
        names, width = self.names, len(self.names)
        starts = range(0, len(self.numbers), width) if width else ()
        return [dict(zip(names, self.numbers[at : at + width], strict=True)) for at in starts]

    def firsts(self) -> dict[str, float]:
        """Returns the first number of each field, since some turn up only behind a title."""
        width = len(self.names)
        columns = (self.numbers[column::width] for column in range(width))
        firsts = (next(filter(math.isfinite, column), math.nan) for column in columns)
        return dict(zip(self.names, firsts, strict=True))


class Branch(NamedTuple):
    """Moves that a player played and took back."""

    after: int  # how many of the outcome's moves came before them
    moves: tuple[Move, ...]


class Label(NamedTuple):
    """How an expression reads one of the readings' fields."""

    expression: str
    is_flag: bool = False
    texts: tuple[tuple[float, str], ...] = ()  # the strings behind its numbers
    # What must hold before it is read, by how deep into the state each test looks.
    guards: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class Outcome:
    """What came of a run."""

    ending: Ending
    steps: int = 0
    played: tuple[Move, ...] = ()  # by name, less those skipped, up to where the run ended
    skipped: tuple[int, ...] = ()  # places of the actions that were not legal in their turn
    offered: frozenset[str] = frozenset()  # what was ever legal, unless the game lists it all
    hits: tuple[Hit, ...] = ()  # the first of each oracle, and of each error that was logged
    digest: int = 0  # of the last state: runs that differ here did not play the same
    metric: float | None = None  # a map's, or the number that a hunt's goal is to change
    hints: tuple[float, ...] = ()  # with `watch` and a hint: in line with the readings' rows
    readings: Readings | None = None
    legal: tuple[tuple[str, ...], ...] = ()  # in line with those rows, unless always all actions
    labels: dict[str, Label] = field(default_factory=dict)  # of a policy's run in a search
    recording: Recording | None = None  # also, unasked, of a hit that may never come again
    fault: Fault | None = None  # for an invalid start too, with the game's reason
    snapshots: dict[int, bytes] = field(default_factory=dict)  # by the moves played before each
    worths: dict[str, Worth] = field(default_factory=dict)  # of the offers that a player chose
    needed_rules: frozenset[int] = frozenset()  # see `Playthrough`
    branches: tuple[Branch, ...] = ()
    branch_readings: Readings | None = None  # a row after each of their moves
    absences: dict[str, str] = field(default_factory=dict)  # see `Absences`
    has_quit: bool = False  # the game ended its own process
    begun: tuple[frozenset[str], ...] = ()  # for each move played: see `Trail`
    ran: frozenset[str] = field(default=frozenset(), compare=False)  # all its blocks of code
    wants_restart: bool = field(default=False, compare=False)  # it has played all that it asked to
    start_seconds: float = field(default=0.0, compare=False)  # to its first state, from any restart
    play_seconds: float = field(default=0.0, compare=False)  # from there on

    def hit_by(self, oracle: str, like: Signature | None = None) -> Hit | None:
        """Returns an oracle's hit. Of several, it is the one that is most like a signature."""
        hits = [hit for hit in self.hits if hit.oracle == oracle]
        if like and hits[1:]:
            return max(
                hits,
                key=lambda hit: (like.shares_cause(hit.signature), like.resembles(hit.signature)),
            )
        return hits[0] if hits else None

    def moves_up_to(self, count: int) -> tuple[tuple[Move, ...], bool]:
        """Returns the way to a move, counting those taken back, and whether it is one of those."""
        for after, moves in self.branches:
            if count <= after:
                break
            if count <= after + len(moves):
                return self.played[:after] + moves[: count - after], True
            count -= len(moves)
        return self.played[:count], False

    def skipped_names(self, inputs: Inputs) -> set[str]:
        """Returns its inputs' actions that were not legal in their turn, or of a rule, ever."""
        names = {name for position in self.skipped if (name := inputs.actions[position].action)}
        return names | unmet((rule.name for rule in inputs.policy if self.offered), self.offered)

    @property
    def success(self) -> bool:
        """Whether it met the scenario's goal."""
        return bool(self.hits) and self.hit_by(GOAL) is not None

    @property
    def invalid(self) -> bool:
        return self.ending is Ending.INVALID

    @property
    def faulted(self) -> bool:
        return self.ending in (Ending.CRASH, Ending.HANG, Ending.UNREADABLE)


@dataclass(frozen=True)
class GameInfo:
    """What a game says of itself, and what the preflight saw of it."""

    actions: tuple[str, ...] | None = None  # None: open-ended, so only `legal` tells
    step_seconds: float | None = None
    arguments: dict[str, Values] = field(default_factory=dict)  # by action, as in [actions]
    noise: str | None = None  # chance that the adapter adds, in words
    repeatable: bool = True  # the same seed played the same in a new process
    leaks: bool = False  # a run played differently after another in the same process
    start_seconds: float = field(
        default=0.0, compare=False
    )  # from a new process to its first state
    ignores_wall_clock: bool = False  # as an emulator does, so its speed cannot matter
    snapshots: SnapshotKind | None = None
    loads_anywhere: bool = False  # a snapshot needs no reset before it, and so can stand for one
    is_y_up: bool = False  # so in three dimensions, x and z are the ground
    restart_after: int | None = None  # steps and resets, after which it wants a new process
    has_offers: bool = False  # `legal` may hold more than `actions`
    can_relaunch: bool = False
    code: Code | None = field(default=None, repr=False)  # if it says which of that runs
    shortcuts: dict[str, str] = field(default_factory=dict)  # each with the scene that it brings

    @property
    def lists_all(self) -> bool:
        """Whether `actions` has every action that can ever be legal."""
        return self.actions is not None and not self.has_offers

    def lacks(self, action: str) -> bool:
        """Whether an action is sure never to be legal."""
        may_be_offered = self.has_offers and is_offer(action)
        return self.actions is not None and action not in self.actions and not may_be_offered
