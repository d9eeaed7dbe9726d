"""Reads from a game's output what went wrong, and where in its source."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from uncheese.runs import Inputs

LAST_LINES = 5  # that may hold a game's last words
LONGEST_TEXT = 300

_SOURCE = (
    r"[\w-]{1,80}\.(?:c|cc|cpp|cxx|h|hpp|cs|gd|py|[cm]?js|ts|rs|go|lua|java|kt|swift|zig"
    r"|(?:t?scn|t?res)::\w+)"  # a script that is built into a scene or a resource of Godot's
)
_FILE_AND_LINE = re.compile(rf"\b({_SOURCE})(?::line |, line |[:(])(\d+)")
_PYTHON_FRAME = re.compile(r' *File "(?P<path>.+)", line (?P<line>\d+),? in (?P<function>.+)')
_OTHER_FRAME = re.compile(r"\s+at[ :]|\s*#\d+ |\s*\[\d+\] |\s+\d+: |.*\(at .+:\d+\)")
_LIBRARY = re.compile(
    r"(?:site|dist)-packages|[\\/]lib[\\/]python|\\Lib\\|<frozen"
    r"|[\\/]uncheese[\\/](?:runner|players|games)"
    r"|node_modules|node:|libsanitizer|compiler-rt|sysdeps|[\\/]rustc[\\/]|/usr/(?:include|lib)/"
)
# What a runtime writes around a stack trace, which is the same for every fault.
_BOILERPLATE = re.compile(
    r"Traceback \(|Fatal Python error|Current thread|Thread 0x|Extension modules|[\W\d]*$"
)
_ALARM = re.compile(r"error|fatal|assert|panic|exception|fail|abort", re.IGNORECASE)
_FOLDERS = re.compile(r"(?:\b[A-Za-z]:)?(?:[\\/][^\s\\/]+)+[\\/]")
_DETAILS = re.compile(r"""0x[0-9a-fA-F]+|-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|(?<!\w)'[^']*'|"[^"]*\"""")

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PANIC = re.compile(r"(thread '[^'\n]*')(?: \(\d+\))?( panicked at .{1,300}:\d+:)\r?\n")
_UNITY_FRAME = re.compile(r"[\w.`/<>+]+[:.][\w.<>`|]+ ?\([^()]*\)$|\(Filename: ")
_UNREAL_PLACE = re.compile(rf"\[File:.*?({_SOURCE})\] \[Line: ?(\d+)")
_CALLEE = re.compile(rf"\(({_SOURCE})\)::(\w+)")  # which Godot could not call, so it has no line
_FUNCTION = re.compile(r"(?:\bat:? |\] | in |^)([\w.:<>]+) ?(?:\(|/)")
# Every caller of a logger or of the engine has the same first frames.
_NOT_THE_CALLER = re.compile(
    r"UnityEngine\.|res://addons/uncheese/|\b(?:core|scene|servers|modules|drivers|platform)/[\w/]+\.(?:cpp|h):"
    r"|(?i:\b(?:log|logs|logger|logging|debug|assert)\.\w+:(?:line )?\d)"
)


def lines_of(text: str) -> tuple[str, ...]:
    """Returns a game's lines without their colours, cut to a length that can be shown.

    A Rust panic becomes one line with its message, less the thread's id, which never repeats.
    """
    text = _PANIC.sub(r"\1\2 ", _COLOUR.sub("", text))
    return tuple(line[:LONGEST_TEXT] for line in text.splitlines() if line.strip())


def is_frame(line: str) -> bool:
    """Whether a line is part of a stack trace."""
    return any(each.match(line) for each in (_PYTHON_FRAME, _OTHER_FRAME, _UNITY_FRAME))


def first_place(report: Sequence[str]) -> str:
    """Returns the innermost frame of the game's own code in one error's lines, or nothing."""
    if frame := _python_frame(report):
        return frame[:LONGEST_TEXT]
    for line in (*report[1:], report[0]):
        found = _UNREAL_PLACE.search(line) or _FILE_AND_LINE.search(line)
        if found and not _is_after(_LIBRARY, found) and not _is_after(_NOT_THE_CALLER, found):
            function = _FUNCTION.search(line) if is_frame(line) else None
            return f"{found[1]}:{found[2]}" + (f" in {function[1]}" if function else "")
    callee = _CALLEE.search(report[0])
    return f"{callee[1]} in {callee[2]}" if callee else ""


def last_words(output: Sequence[str]) -> str:
    """Returns the last lines that sound like an error, or else the very last. No trace counts."""
    lines = [line.strip() for line in _outside_traces(output)][-LAST_LINES:]
    return " ".join([line for line in lines if _ALARM.search(line)] or lines[-1:])


def place_in_code(output: Sequence[str]) -> str:
    """Returns the innermost frame of the game's own code, or the last `file:line`, or nothing."""
    return (_python_frame(output) or _other_frame(output) or "")[:LONGEST_TEXT]


def without_details(text: str, inputs: Inputs) -> str:
    """Masks what differs between copies of a message: numbers, quotes, and the inputs' values."""
    text = _DETAILS.sub("#", _FOLDERS.sub("", text))
    values = [inputs.parameters, *(move.args for move in inputs.actions)]
    values += [move.args for styles in inputs.styles for move in styles.values()]
    for word in sorted(set(_words_in(values)), key=lambda word: (-len(word), word)):
        text = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", "#", text)
    return re.sub(r"#(?:[, ]+#)+", "#", text)[:LONGEST_TEXT]


def _is_after(pattern: re.Pattern[str], place: re.Match[str]) -> bool:
    """Whether a pattern is in a line up to the end of a place. A message may follow that."""
    return pattern.search(place.string, 0, place.end()) is not None


def _python_frame(output: Sequence[str]) -> str | None:
    frames: list[tuple[bool, str]] = []
    is_innermost_first = False
    for line, following in zip(output, [*output[1:], ""], strict=False):
        if "most recent call" in line:
            frames, is_innermost_first = [], "call first" in line
        elif frame := _PYTHON_FRAME.fullmatch(line):
            file = re.split(r"[\\/]", frame["path"])[-1]
            source = f": {following.strip()}" if following.startswith("    ") else ""
            text = f"{file}:{frame['line']} in {frame['function']}{source}"
            frames.append((bool(_LIBRARY.search(frame["path"])), text))
    in_order = frames if is_innermost_first else frames[::-1]
    return min(in_order, key=lambda frame: frame[0])[1] if frames else None


def _other_frame(output: Sequence[str]) -> str | None:
    """Returns the top of the last stack trace, or with none, the last place that a line names."""
    place, is_in_trace = None, False
    for line in output:
        is_frame = _OTHER_FRAME.match(line) is not None
        found = _FILE_AND_LINE.search(line)
        found = None if found and _is_after(_LIBRARY, found) else found
        if found and not (is_frame and is_in_trace):
            place = f"{found[1]}:{found[2]}"
        is_in_trace = is_frame and (is_in_trace or found is not None)
    return place


def _outside_traces(output: Sequence[str]) -> Iterator[str]:
    is_in_trace = False
    for line in output:
        is_frame = _PYTHON_FRAME.fullmatch(line) or _OTHER_FRAME.match(line)
        is_in_trace = bool(is_frame) or (is_in_trace and line.startswith(" "))
        if not is_in_trace and not _BOILERPLATE.match(line):
            yield line


def _words_in(value: Any) -> Iterator[str]:
    if isinstance(value, str) and len(value) > 1:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _words_in(item)
