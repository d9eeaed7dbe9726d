"""A program that speaks the wire protocol, as a game."""

import base64
import io
from collections.abc import Callable
from typing import Any

from pydantic_core import from_json, to_json

from uncheese.errors import InvalidSetup
from uncheese.games.interface import GameFault, GameQuit, NotNow, StepResult, read_step_seconds
from uncheese.games.tracers.wire import ReplyTracer
from uncheese.games.transports import Transport
from uncheese.processes import describe_exit
from uncheese.runs import GameInfo, SnapshotKind, Values

PROTOCOL = 1
MAX_LINE_BYTES = 16_000_000


class Wire:
    """Adapts a program by sending it requests and checking its replies."""

    def __init__(
        self, transport: Transport, *, wants_nan: bool = False, greeting: Values | None = None
    ) -> None:
        self._transport = transport
        self.tracer: ReplyTracer | None = None
        hello = {"op": "hello", "protocol": PROTOCOL} | ({"nan": True} if wants_nan else {})
        self._greeting = hello | (greeting or {})
        try:
            self.hello = self.ask(self._greeting, "protocol")
            self.info = _read_hello(self.hello)
        except BaseException:
            transport.close()
            raise

    def reset(self, seed: int, setup: Values) -> StepResult:
        reply = self.ask({"op": "reset", "seed": seed, "setup": setup}, "state")
        if _says(reply, "invalid", "state"):
            raise InvalidSetup(reply["invalid"])
        return self._result(reply)

    def step(self, action: str, args: Values) -> StepResult:
        return self._result(self.ask({"op": "step", "action": action, "args": args}, "state"))

    def save(self) -> Any:
        reply = self.ask({"op": "save"}, "snapshot")
        if reply.get("later") is True:
            raise NotNow
        return reply["snapshot"]

    def load(self, snapshot: Any) -> None:
        self.ask({"op": "load", "snapshot": snapshot}, "state")

    def render(self) -> Any:
        if self.hello.get("pictures") is not True:
            return None
        from PIL import Image  # slow to import, and most games draw nothing

        picture = base64.b64decode(self.ask({"op": "render"}, "picture")["picture"])
        return Image.open(io.BytesIO(picture)).convert("RGB")

    def close(self) -> None:
        self._transport.close()

    def reconnect(self, start: Callable[[], Transport]) -> None:
        """Goes on with another process of the same game."""
        self._transport.close()
        self._transport = start()
        self.ask(self._greeting, "protocol")

    def ask(self, request: Values, expected: str) -> Values:
        """Sends a request, and returns the next reply that has the expected key."""
        self._transport.send(to_json(request) + b"\n")
        while True:
            line = self._transport.read_line(MAX_LINE_BYTES + 1)
            if len(line) > MAX_LINE_BYTES:
                raise GameFault(
                    f"the game sent a line of over {MAX_LINE_BYTES:,} bytes, the limit."
                )
            text = line.decode("utf-8-sig", "replace")
            reply = _read_reply(text, expected)
            if reply is None:
                print(text, end="", file=self._transport.log, flush=True)
            elif reply.get("quit") is True and expected not in reply:
                if status := self._transport.exit_status():
                    raise GameFault(f"the game {describe_exit(status)}.", status)
                raise GameQuit("the game exited with status 0.", 0)
            elif _says(reply, "error", expected):
                if "\n" in str(reply["error"]):  # a stack, which is read from the log
                    print(reply["error"], file=self._transport.log, flush=True)
                raise GameFault(f"the game reported an error: {reply['error']!s:.500}")
            else:
                errors = reply.get("errors")
                for error in errors if isinstance(errors, list) else ():
                    lines = str(error).strip().replace("\n", "\n    ")
                    print("ERROR:", lines, file=self._transport.log, flush=True)
                if self.tracer and reply.get("ran"):
                    self.tracer.note(reply["ran"])
                return reply

    def _result(self, reply: Values) -> StepResult:
        state, done = reply.get("state"), reply.get("done")
        if not isinstance(state, dict):
            raise GameFault(f'a reply\'s "state" must be a JSON object, not {state!r:.80}.')
        if done not in (None, True, False):
            raise GameFault(f'a reply\'s "done" must be true or false, not {done!r:.80}.')
        legal = _read_names(reply, "legal")
        if legal is None and self.info.actions is None and not done:
            raise GameFault('the game sent neither "actions" in its hello nor "legal". Send one.')
        return StepResult(state, (self.info.actions or ()) if legal is None else legal, bool(done))


def _read_reply(text: str, expected: str) -> Values | None:
    """Parses a line as a reply, or returns None for a line of the game's log."""
    if not text.lstrip().startswith("{"):
        return None
    try:
        reply: Values = from_json(text)
    except ValueError as error:
        # Waiting for a better line would turn a plain mistake into a bare timeout.
        if f'"{expected}"' in text:
            raise GameFault(f"a reply is broken JSON ({error}): {text.strip():.200}") from None
        return None
    is_refusal = _says(reply, "error", expected) or _says(reply, "invalid", expected)
    return reply if expected in reply or is_refusal or reply == {"quit": True} else None


def _says(reply: Values, key: str, expected: str) -> bool:
    """Whether a reply sets a key.

    Some serializers write every key, so an empty text counts only where it stands alone.
    """
    return bool(reply.get(key)) or (reply.get(key) == "" and expected not in reply)


def _read_hello(reply: Values) -> GameInfo:
    if reply.get("protocol") != PROTOCOL:
        raise GameFault(f"the game speaks protocol {reply.get('protocol')!r:.20}, not {PROTOCOL}.")
    kind: SnapshotKind = "approximate" if reply.get("approximate") is True else "own"
    return GameInfo(
        _read_names(reply, "actions"),
        read_step_seconds(reply.get("step_seconds")),
        snapshots=kind if reply.get("snapshots") is True else None,
        ignores_wall_clock=reply.get("ignores_clock") is True,
        is_y_up=reply.get("up") == "y",
        restart_after=_read_count(reply, "restart_after"),
        has_offers=reply.get("more_actions") is True and bool(reply.get("actions")),
    )


def _read_count(reply: Values, key: str) -> int | None:
    """Reads a whole number. Zero means none, since some serializers write every key."""
    count: Any = reply.get(key)
    if count is None:
        return None
    if type(count) not in (int, float) or count < 0 or count % 1 != 0:
        raise GameFault(f'"{key}" must be a whole number of 0 or more, not {count!r:.80}.')
    return int(count) or None


def _read_names(reply: Values, key: str) -> tuple[str, ...] | None:
    names: Any = reply.get(key)
    if names is None:
        return None
    if not isinstance(names, list) or set(map(type, names)) - {str}:
        raise GameFault(f'a reply\'s "{key}" must be a list of strings, not {names!r:.80}.')
    return tuple(names)
