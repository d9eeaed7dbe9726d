"""Reads moves and policies from text, as uncheese prints them and as people type them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from uncheese.patterns import ANY, has_wildcards
from uncheese.results import SHOWN_ROUNDS
from uncheese.runs import MAX_HOLD, Inputs, Move, PolicyRule, Values, merged
from uncheese.study.condition_text import from_words

MOST_MOVES = 100_000
LONGEST_NAME = 2000  # with its arguments
DEEPEST = 20
BOTS_TURN, ANY_ACTION = "as the bot plays", "any action"

_TIMES = "[x\u00d7*]"
_REPEATS = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"(?P<what>.*\S)\s+{_TIMES}\s*(?P<count>\d+)",  # RIGHT x 12
        r"(?P<what>.*\S)[\u00d7*]\s*(?P<count>\d+)",  # RIGHT*12
        r"(?P<what>.*(?-i:[A-Z)\]\"]))(?-i:x)\s*(?P<count>\d+)",  # RIGHTx12, but not box2
        rf"(?P<what>.*\S)\s*\(\s*{_TIMES}\s*(?P<count>\d+)\s*\)",  # RIGHT (x12)
        rf"(?P<what>.*\S)\s+\(?(?P<count>\d+)\s*(?:{_TIMES}|times)\)?",  # RIGHT 12 times
        rf"(?P<count>\d+)\s*(?:{_TIMES}|times\s)\s*(?P<what>.+)",  # 12x RIGHT
    )
]
_HELD = re.compile(r"(.*\S)\s+for\s+(\d+)(?:\s+steps?)?", re.IGNORECASE)
_INDEX = re.compile(r"legal\[(\d+)\]")
_WITH_ARGUMENTS = re.compile(r"([^(]*[^(\s])\s*\((\s*[\w.]+\s*=.*)\)", re.DOTALL)
_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_SEPARATOR = r"[,;\t\n\u2192]|[-=]+>"
_TOKEN = re.compile(rf"{_QUOTED}|[()\[\]{{}}]|{_SEPARATOR}")
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*|#\s.*")
_TITLE = r"\d+\. (?:Bug [^:\n]+|[A-Z][a-z_-]+)|Lead,(?: [\w-]+,)? not confirmed|Best nearby"
_HEADING = re.compile(rf"^\s*(?:{_TITLE}): (.*)\n?", re.M)
_LOOP = re.compile(r"(?:then )?again and again: (.+)")
_RATE = re.compile(r"; (?:[\d,]+ of [\d,]+ runs?|on seed \d|a mean of ).*")
_PARAMETERS = re.compile(r" *with ([\w.]+=.*)")
_POLICY = re.compile(r"(?:\A|[,;\n])\s*(?:then\s+)?each turn:", re.IGNORECASE)
_RULE_TEXT = re.compile(r"""(?:'[^'\n]*'|"[^"\n]*"|[^;\n])+""")
_RULE = re.compile(
    r"(?:else\s+)?(?P<move>.+?)(?:\s+(?:when|if)\s+(?P<condition>.+)|\s+after\s+(?P<last>.+))?",
    re.IGNORECASE,
)
_LIST_MARK = re.compile(r"^ *(?:[-*\u2022]|\d+[.)]) +", re.M)

# What may stand on each side of a whole name, and the stretches that hold values and no names.
_BEFORE_A_NAME = (
    rf"(?:^|{_SEPARATOR}|[(\[:]|{_LIST_MARK.pattern}|\d *{_TIMES}|\b(?i:times|else|after) ) *+"
)
_AFTER_A_NAME = (
    rf" *(?:$|{_SEPARATOR}|[)\]#]|\(? *(?i:{_TIMES}) *\d|\( *[\w.]+ *=)"
    rf"| +(?i:\(?\d+ *(?:{_TIMES}|times)|(?:for|when|if|after) )"
)
_VALUES = rf"{_QUOTED}|\( *[\w.]+ *=[^()]*\)| (?i:when|if) [^;\n]*|^{_PARAMETERS.pattern}"


def inputs_in(text: str, names: Collection[str] = ()) -> Inputs:
    """Reads moves and a policy, or one finding as a summary shows it. It raises ValueError.

    Each of the game's `names` is read as one action, even if it looks like something else.
    """
    text = _with_names_quoted("\n".join(text.splitlines()), names)
    headings = list(_HEADING.finditer(text))
    if len(headings) > 1:
        raise ValueError(f"it holds {len(headings)} findings. Keep one")
    if not headings:
        return _moves_and_rules(_LIST_MARK.sub("", _COMMENT.sub("", text)))
    varied = _PARAMETERS.match(text, headings[0].end())
    inputs = _moves_and_rules(_RATE.sub("", headings[0][1]))
    return replace(inputs, parameters=_values(varied[1]) if varied else {})


def _with_names_quoted(text: str, names: Collection[str]) -> str:
    """Quotes each name that would be misread. Of two that begin together, the longer wins."""
    used = [name for name in names if name and name == name.strip() and name in text]
    quoted = {name: _quoted(name) for name in used if not _reads_as_itself(name)}
    if not quoted:
        return text
    any_name = "|".join(map(re.escape, sorted(used, key=len, reverse=True)))
    pattern = rf"(?P<before>{_BEFORE_A_NAME})(?P<name>{any_name})(?={_AFTER_A_NAME})|{_VALUES}"

    def quote(found: re.Match[str]) -> str:
        return found["before"] + quoted[found["name"]] if found["name"] in quoted else found[0]

    return re.sub(pattern, quote, text, flags=re.M)


def _reads_as_itself(name: str) -> bool:
    try:
        return inputs_in(name).actions == (Move(name),) and _rule(name).move == Move(name)
    except ValueError:
        return False


def _quoted(name: str) -> str:
    """Writes a name as JSON with its spaces and punctuation escaped, so no pattern sees them."""
    escaped = re.sub(r"(?=[\0-\x7f])\W", lambda mark: f"\\u{ord(mark[0]):04x}", name)
    return f'"{escaped}"'


def _moves_and_rules(text: str) -> Inputs:
    text = _LOOP.sub(rf"(\1) x {SHOWN_ROUNDS}", text)
    moves, *rest = _POLICY.split(text, maxsplit=1)
    rules = [line.strip() for line in _RULE_TEXT.findall("".join(rest)) if line.strip()]
    if rest and not rules:
        raise ValueError('no rule follows "each turn:". Write one, as in: DUCK when hp is below 3')
    has_bot = bool(rules) and rules[-1].removeprefix("else ") == BOTS_TURN
    policy = tuple(map(_rule, rules[: len(rules) - has_bot]))
    return Inputs(actions=tuple(_moves(moves)), policy=policy, has_bot=has_bot)


def _rule(text: str) -> PolicyRule:
    parts = _RULE.fullmatch(text) if len(text) <= LONGEST_NAME else None
    moves = merged(_moves(parts["move"])) if parts else ()
    if not parts or len(moves) != 1 or moves[0].action is None:
        raise ValueError(f"the rule {text!r:.80} must play one action. Part rules with semicolons")
    condition = parts["condition"] and from_words(parts["condition"])
    condition = f"last == {_name(parts['last'])!r}" if parts["last"] else condition
    rule = PolicyRule.of(condition, moves[0])
    like = ANY if rule.name == ANY_ACTION else rule.name.removeprefix("any ")
    is_a_pattern = parts["move"].startswith("any ") and has_wildcards(like)
    return replace(rule, action=None, like=like) if is_a_pattern else rule


def _moves(text: str, depth: int = 0) -> list[Move]:
    moves: list[Move] = []
    for part in _parts(text):
        moves += _repeated(part, depth)
        _require_room(len(moves))
    return moves


def _repeated(part: str, depth: int) -> list[Move]:
    if depth > DEEPEST:
        raise ValueError(f"its brackets and repeats are over {DEEPEST} deep, the limit")
    for pattern in _REPEATS:
        if repeat := pattern.fullmatch(part):
            moves, count = _repeated(repeat["what"], depth + 1), int(repeat["count"])
            _require_room(max(len(moves), 1) * count)
            return moves * count
    if part[0] + part[-1] in ("()", "[]"):
        return _moves(part[1:-1], depth + 1)
    if len(part) > LONGEST_NAME:
        raise ValueError(f"{part!r:.40} is too long for an action. Part actions with commas")
    return [] if part == "no action at all" else [_move(part)]


def _move(text: str) -> Move:
    if held := _HELD.fullmatch(text):
        if not 1 <= int(held[2]) <= MAX_HOLD:
            raise ValueError(f"in {text!r}, a hold must be 1 to {MAX_HOLD:,} steps")
        return replace(_move(held[1]), hold=int(held[2]))
    if index := _INDEX.fullmatch(text):
        return Move(index=int(index[1]))
    if call := _WITH_ARGUMENTS.fullmatch(text):
        return Move(_name(call[1]), _values(call[2]))
    return Move(_name(text))


def _name(text: str) -> str:
    return str(from_json(text)) if text[0] == text[-1] == '"' else text


def _values(text: str) -> Values:
    pairs = [part.partition("=") for part in _parts(text)]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError(f"cannot read {text!r:.80}. Write name=value, and decimals with a point")
    return {name.strip(): _value(value.strip()) for name, _, value in pairs}


def _value(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError:
        return text


def _parts(text: str) -> Iterator[str]:
    """Splits at each separator that is outside all brackets and quotes."""
    start = depth = 0
    for token in _TOKEN.finditer(f"{text}\n"):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0:
            raise ValueError(f"nothing opens the bracket in {text[start : token.end()]!r:.80}")
        if not depth and token[0][0] not in '")]}':
            yield from filter(None, [text[start : token.start()].strip()])
            start = token.end()
    if depth:
        raise ValueError(f"nothing closes the bracket in {text[start:].strip()!r:.80}")


def _require_room(moves: int) -> None:
    if moves > MOST_MOVES:
        raise ValueError(f"it comes to over {MOST_MOVES:,} actions, the limit")
