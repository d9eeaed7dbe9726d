"""Puts the add-on's stand-ins into a script, in place of calls that must not reach the engine.

Those are the calls that would let one seed play in two ways, that need a display, or that reach out
of the game. Every line stays where it was, so errors name the lines of the user's own file.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from uncheese.games.godot.calls import Call, calls_in
from uncheese.games.godot.project import ADDON
from uncheese.games.godot.tokens import Token, tokens_of


class Method(NamedTuple):
    """A method of the engine's. Only the running game knows whether a call is of this one."""

    classes: tuple[str, ...]
    returns: str | None
    is_unique: bool = True  # whether no other class of the engine's has one of its name


_REPEATABLE = {
    ("RandomNumberGenerator", "new"): "repeatable.generator",
    ("Time", "get_ticks_msec"): "repeatable.ticks_msec",
    ("Time", "get_ticks_usec"): "repeatable.ticks_usec",
    ("Engine", "get_physics_frames"): "repeatable.frames",
    ("Engine", "get_process_frames"): "repeatable.frames",
    ("Engine", "get_frames_drawn"): "repeatable.frames",
    ("Engine", "get_frames_per_second"): "repeatable.frames_per_second",
    ("Time", "get_unix_time_from_system"): "repeatable.unix_time",
}
_REPEATABLE |= {
    ("Time", f"get_{what}_{form}_from_system"): f"repeatable.{what}_{form}"
    for what in ("datetime", "date", "time")
    for form in ("dict", "string")
}
_OF_LOADING = (
    "load_threaded_request",
    "load_threaded_get_status",
    "load_threaded_get",
    "has_cached",
)
_REPEATABLE |= {("ResourceLoader", name): f"loading.{name}" for name in _OF_LOADING}
_OF_DEVICES = ("mouse_mode", "get_mouse_mode", "set_mouse_mode", "get_connected_joypads")
_REPEATABLE |= {("Input", name): f"devices.{name}" for name in _OF_DEVICES}
_OF_THE_SYSTEM = (
    *("execute", "execute_with_pipe", "create_process", "create_instance", "set_restart_on_exit"),
    *("kill", "is_process_running", "get_process_exit_code", "open_with_program", "alert"),
    *("shell_open", "shell_show_in_file_manager", "move_to_trash", "get_system_dir"),
)
_FENCED = {("OS", name): f"fence/system.{name}" for name in _OF_THE_SYSTEM}
_FENCED["HTTPClient", "new"] = "fence/offline.client"

_NOTIFIERS = tuple(f"VisibleOnScreen{a}{b}" for a in ("Notifier", "Enabler") for b in ("2D", "3D"))
METHODS = {
    "randomize": Method(("RandomNumberGenerator",), None),
    "create_timer": Method(("SceneTree",), "SceneTreeTimer"),
    "is_on_screen": Method(_NOTIFIERS, "bool"),
}
_FENCED_METHODS = {
    "connect_to_host": Method(("HTTPClient",), "Error", is_unique=False),
    "request": Method(("HTTPRequest",), "Error", is_unique=False),
    "request_raw": Method(("HTTPRequest",), "Error", is_unique=False),
}

_BUILT_IN_SCRIPT = re.compile(r'^(script/source = ")((?:[^"\\]|\\.)*+)', re.M | re.S)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


class _Edit(NamedTuple):
    start: int
    end: int
    order: int  # among those at one place, so that brackets nest
    text: str


class Rewriter:
    """Rewrites one project's scripts. `own` are what `own_methods` finds in them."""

    def __init__(self, own: Collection[str] = (), *, is_fenced: bool = True) -> None:
        self._own = own
        self._members = _REPEATABLE | (_FENCED if is_fenced else {})
        self._methods = METHODS | (_FENCED_METHODS if is_fenced else {})
        words = {*(o if name == "new" else name for o, name in self._members), *self._methods}
        self._of_interest = re.compile(rf"\b(?:{'|'.join(words)})\b")

    def script(self, source: str) -> str:
        if not self._of_interest.search(source):
            return source
        tokens = tokens_of(source)
        edits = list(self._replace_members(tokens))
        for call in calls_in(tokens, self._methods):
            edits += self._divert(call)
        for edit in sorted(edits, reverse=True):
            source = source[: edit.start] + edit.text + source[edit.end :]
        return source

    def resource(self, text: str) -> str:
        """Rewrites the built-in scripts of a .tscn or .tres file."""

        def rewrite(found: re.Match[str]) -> str:
            source = self.script(_ESCAPE.sub(_unescaped, found[2]))
            return found[1] + source.replace("\\", "\\\\").replace('"', '\\"')

        return _BUILT_IN_SCRIPT.sub(rewrite, text)

    def _replace_members(self, tokens: Sequence[Token]) -> Iterator[_Edit]:
        """Replaces such as `OS.execute`, also where it is not called, or is named by a string."""
        owners = {owner for owner, _ in self._members}
        for at, owner in enumerate(tokens):
            if owner.text not in owners or (at and tokens[at - 1].text in (".", "$", "/")):
                continue
            name = _member_named(tokens[at + 1 : at + 6])
            if name and (stand_in := self._members.get((owner.text, name.value))):
                file, function = stand_in.split(".")
                script = (
                    f"({_preload(file)} as Object)" if name.kind == "string" else _preload(file)
                )
                yield _Edit(owner.start, owner.end, 0, script)
                yield _Edit(name.start, name.end, 0, name.text.replace(name.value, function))

    def _divert(self, call: Call) -> list[_Edit]:
        """Passes a call's receiver through the add-on, which swaps it if it is the engine's.

        That hides the receiver's type from the compiler. So a call that needs the type is changed
        only if it is surely the engine's, whose types are known.
        """
        method, receiver = self._methods[call.name], call.receiver
        start, end = call.tokens[call.first].start, call.tokens[call.last].end
        if call.name == "randomize" and not receiver:  # the global one, whatever a script declares
            return [_Edit(start, call.tokens[call.at].end, 0, f"{_preload('repeatable')}.reseed")]
        is_sure = (method.is_unique and call.name not in self._own) or call.is_on_one_of(
            method.classes
        )
        has_literal = any(token.text in ("[", "{") for token in call.arguments)  # typed by the call
        needs_type = call.gives_a_type or has_literal or not receiver
        if (needs_type and not is_sure) or [token.text for token in receiver] == ["super"]:
            return []
        swap = f"{_preload('receivers')}.of_{call.name}("
        # A later call on the same receiver is the outer one: it opens first, and closes last.
        opens, closes = -call.at, call.at
        if receiver:
            after = receiver[-1].end
            edits = [_Edit(start, start, 2 * opens, swap), _Edit(after, after, closes, ")")]
        else:
            edits = [_Edit(start, start, 2 * opens, f"{swap}self).")]
        if call.gives_a_type and method.returns:
            edits.append(_Edit(start, start, 2 * opens - 1, "("))
            edits.append(_Edit(end, end, closes, f" as {method.returns})"))
        return edits


def own_methods(source: str) -> set[str]:
    """Returns those of `METHODS` that a file may declare otherwise than the engine does."""
    header = rf"(static\s+)?\bfunc\s+({'|'.join(METHODS)})\b(?:\(\)\s*->\s*(\w+))?"
    return {
        name
        for static, name, returns in re.findall(header, source)
        if static or returns != METHODS[name].returns
    }


def _member_named(following: Sequence[Token]) -> Token | None:
    """Reads `.name`, `.call("name")` or the `, "name"` of a Callable, after an object."""
    tokens = [token for token in following if token.text != "&"]
    match [token.text for token in tokens]:
        case [".", "call" | "callv" | "call_deferred", "(", _, *_]:
            return tokens[3] if tokens[3].kind == "string" else None
        case [",", _, ")", *_]:
            return tokens[1] if tokens[1].kind == "string" else None
        case [".", _, *_]:
            return tokens[1]
    return None


def _preload(file: str) -> str:
    return f'preload("res://{ADDON}/{file}.gd")'


def _unescaped(found: re.Match[str]) -> str:
    return chr(int(found[1][1:], 16)) if found[1][1:] else _ESCAPED.get(found[1], found[1])
