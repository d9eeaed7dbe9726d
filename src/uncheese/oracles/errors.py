"""The oracle for the errors that a game logs and survives."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple, Self

from uncheese.oracles.base import Effort, Oracle
from uncheese.oracles.logs import first_place, is_frame, lines_of, without_details
from uncheese.runs import ERROR, Fault, Inputs
from uncheese.scenario import Scenario
from uncheese.signatures import Signature

KEPT_LINES = 20
# What engines log whatever the game does, or only to repeat the error before.
NOT_THE_GAMES = (
    "XDG_RUNTIME_DIR",  # SDL, on any server
    "(?:Unsupported|Invalid|any similar) locale|Locale cannot be an empty",  # Godot, on a server
    "(?:in use|in use exist|leaked) at exit",  # Godot, when a game quits
    "GDExtension dynamic library not found|Error loading extension:",
    r"servers/rendering/(?:dummy/|shader_compiler\.cpp)",  # Godot 4's stand-in for a renderer
    "[Nn]ot supported by this display server",
)
REPORT_LINES = 4  # that may stand between a sanitizer's first line and its stack

_TIME = r"\d[\d:.,/TZ+-]*\s+"
_HEADER = rf"\[(?:{_TIME}){{0,2}}"  # up to the level, in one pair of brackets with other fields
# A time, a process or a logger's name, but no level that says that all is well.
_PREFIX = rf"""(?:(?!(?:.{{0,2}}|{_HEADER})(?i:info|debug|warn|trace)\b)
    (?:\[[^]]{{0,80}}\]\s*|{_TIME}|[\w.]+\s[-|]\s|[-|]\s)){{0,6}}?"""
_ERROR = re.compile(
    rf"""\s*{_PREFIX}(?:
        (?:USER\s)?(?:SCRIPT\s|SHADER\s)?ERROR(?:\s*[:|]|\s+-|\s+(?=[\[(A-Za-z]))  # Godot, loggers
      | (?:FATAL|SEVERE)(?:\sERROR)?\s*[:|-] | CRITICAL(?::[\w.]+:|\s+[-|])
      | \[\s*(?:(?i:error|fatal)|ERR|CRITICAL)\s*\] | (?i:(?:fatal\s|runtime\s|script\s)?error):
      | {_HEADER}(?:ERROR|FATAL)(?:\s[^]]*)?\]  # env_logger
      | (?:Log\w+|PIE):\s(?:Error|Fatal): | Log\w+:\s.*Accessed\sNone  # Unreal
      | (?:Uncaught\s(?:\(in\spromise\)\s)?|Unhandled\s[Ee]xception[.:]\s)?  # Unity, Python, Node
        (?:\w+\.)*(?:[A-Z]\w*)?(?:Exception|Error)(?:\s\[\w+\])?:
      | Exception\sin\sthread | \(node:\d+\)\sUnhandledPromise | thread\s'.*panicked\sat
      | Traceback\s\(most\srecent\scall\slast\)
      | (?:\S+:\s)*(?:[^:]+:\s)?(?i:assert(?:ion)?(?:\s[`'"].*)?\sfailed|ensure\scondition\sfailed)
      | (?P<sanitizer>(?:==\d+==\s*)?(?:ERROR|WARNING):\s\w+Sanitizer) | \S+:\d+:\sruntime\serror:
      | .*\b(?:level|severity)"?[=:]\s?"?(?i:error|fatal)\b
    )""",
    re.VERBOSE,
)
_ALL_IS_WELL = re.compile(
    r"\W*(?:(?:count|rate)\W*)?(?:\d[-+\d.e%]*|none|null|nil|ok|false)\W*", re.I
)
# One of these is in each such line, and they are far quicker to look for.
_KEYWORDS = (
    "err", "exception", "fatal", "severe", "critical", "assert", "ensure", "traceback",
    "accessed none", "sanitizer", "panicked", "unhandled",
)  # fmt: skip
_UNITY_CALL = re.compile(r"UnityEngine\.(?:Debug[:.]Log(?:Error|Exception|Assertion)|Assertions)")
# Unreal repeats its prefix on each line of one report.
_UNREAL_REST = re.compile(r".*Log\w+: Error: *(?:$|Stack:|\[Callstack\]|===)")
_EXCEPTION = re.compile(r"(?:Exception|Error)(?: \[\w+\])?:")
_EXCEPTION_FRAME = re.compile(r"\s+at ")
_OTHER_REPORT = re.compile(r"\(node:\d+\)|\w*Warning:|Trace(?::|$)")  # with a stack of its own
# The add-on sends a player's inputs, and so would seem to be the cause of what they set off.
_ADD_ONS_CALL = re.compile(r"\s*\[\d+\] .*\(res://addons/uncheese/")
_PYTHON_CHAIN = re.compile("Traceback \\(|During handling of|The above exception was")


class LoggedError(NamedTuple):
    """One error, with the lines that belong to it."""

    message: str
    code: str
    lines: tuple[str, ...]


class ErrorOracle(Oracle):
    """Hits on each error in the game's output. One place in the code is one finding."""

    name = kind = ERROR
    effort = Effort(retries=3, other_seeds=20)

    def __init__(self, scenario: Scenario) -> None:
        self._added, self._ignored = (
            tuple(scenario.scan.errors),
            [*scenario.scan.ignore, *NOT_THE_GAMES],
        )

    @classmethod
    def for_scenario(cls, scenario: Scenario) -> Sequence[Self]:
        return [cls(scenario)]

    def after_output(self, inputs: Inputs, text: str) -> Iterable[tuple[Signature, Fault]]:
        lower = text.lower()
        if not self._added and not any(word in lower for word in _KEYWORDS):
            return
        for message, code, lines in errors_in(text, self._added):
            if not any(_has(line, self._ignored) for line in lines):
                signature = Signature((without_details(message, inputs),), code, is_logged=True)
                log = tuple(filterfalse(_ADD_ONS_CALL.match, lines))
                yield signature, Fault(message, log=log[:KEPT_LINES])


@lru_cache(maxsize=256)  # a broken script logs the same on every frame
def errors_in(text: str, added: tuple[str, ...] = ()) -> list[LoggedError]:
    return list(_errors(lines_of(text), added))


def _errors(lines: Sequence[str], added: Sequence[str]) -> Iterator[LoggedError]:
    start = 0
    while start < len(lines):
        end = _end_of_stack(lines, start + 1)
        found = _ERROR.match(lines[start])
        is_error = found and not _ALL_IS_WELL.fullmatch(lines[start], found.end())
        is_error = is_error and not _UNREAL_REST.match(lines[start])
        # Unity gives a message no level, and only its stack tells.
        is_unity = not is_frame(lines[start]) and any(map(_UNITY_CALL.match, lines[start:end]))
        if not (is_error or is_unity or _has(lines[start], added)):
            start += 1
            continue
        if found and found["sanitizer"]:
            rest = range(start + 1, min(start + 1 + REPORT_LINES, len(lines)))
            end = _end_of_stack(lines, next((at for at in rest if is_frame(lines[at])), end))
        elif _EXCEPTION.search(lines[start]):
            end = max(end, _end_of_exception(lines, start + 1))
        message, at = lines[start].strip(), start if _PYTHON_CHAIN.match(lines[start]) else end
        while at < len(lines) and _PYTHON_CHAIN.match(lines[at]):
            is_traceback = lines[at].startswith("Traceback")
            if is_traceback and at > start and _is_after_a_traceback(lines, start, at):
                break
            at = end = min(_end_of_stack(lines, at + 1) + is_traceback, len(lines))
            message = lines[end - 1].strip()  # Python says what went wrong last
        yield LoggedError(message, first_place(lines[start:end]), tuple(lines[start:end]))
        start = end


def _is_after_a_traceback(lines: Sequence[str], start: int, at: int) -> bool:
    """Whether a traceback follows another with no word that the two belong together."""
    has_one = any(line.startswith("Traceback") for line in lines[start:at])
    return has_one and not _PYTHON_CHAIN.match(lines[at - 1])


def _end_of_exception(lines: Sequence[str], start: int) -> int:
    """Returns the end of the stack that follows a message of any length, or with none, `start`."""
    for at in range(start, len(lines)):
        if _EXCEPTION_FRAME.match(lines[at]):
            return _end_of_stack(lines, at)
        if _ERROR.match(lines[at]) or _OTHER_REPORT.match(lines[at]):
            break
    return start


def _end_of_stack(lines: Sequence[str], start: int) -> int:
    for end, line in enumerate(lines[start:], start):
        is_indented = line[0].isspace() and (line.startswith("    ") or not _ERROR.match(line))
        if not (is_frame(line) or is_indented or _UNREAL_REST.match(line)):
            return end
    return len(lines)


def _has(line: str, patterns: Sequence[str]) -> bool:
    """Whether a line holds a pattern, as a regular expression or just as it was pasted."""
    return any(pattern in line or re.search(pattern, line) for pattern in patterns)
