"""Notes the line of code at which a finding fails, and finds that line again in a later build."""

import difflib
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from uncheese.results import FailingLine
from uncheese.runs import Hit, Outcome
from uncheese.source import Code, Place, Script

LIKENESS = 0.8  # of an edited line to its old text, which a changed name or operator leaves

_FILE_AND_LINE = re.compile(r"([^:]+):(\d+)")


def failing_line(code: Code, hit: Hit, outcome: Outcome) -> FailingLine | None:
    """Returns a hit's line, unless it had run well before, so that running it proves little."""
    if not (found := _FILE_AND_LINE.match(hit.signature.code)) or not outcome.readings:
        return None
    number, lines = int(found[2]), []
    earlier = frozenset().union(*outcome.begun[: max(hit.signature.length - 1, 0)])
    for script in code.scripts:
        if PurePosixPath(script.file).name == found[1] and number <= len(script.lines):
            blocks, function = script.blocks_by_line().get(number), script.function_at(number)
            if function and blocks and outcome.ran.issuperset(blocks):
                text = script.lines[number - 1].strip()
                line = FailingLine(file=script.file, function=function.name, text=text)
                lines.append(None if earlier.issuperset(blocks) else line)
    return lines[0] if len(lines) == 1 else None


def find_again(line: FailingLine, code: Code) -> tuple[Place, list[str]] | None:
    """Returns the function that now has a line, and the blocks that must run for it.

    The line may have moved, also with its function to another file, or have been edited.
    """
    places = [each for each in code.functions if each.function.name == line.function]
    places = [each for each in places if each.file == line.file] or places
    scripts = {each.file: each for each in code.scripts}
    texts: dict[str, list[tuple[Place, list[str]]]] = {}
    for place in places:
        for text, blocks in _statements(scripts[place.file], place):
            texts.setdefault(text, []).append((place, blocks))
    for text in difflib.get_close_matches(line.text, texts, n=1, cutoff=LIKENESS):
        return texts[text][0][0], [block for _, blocks in texts[text] for block in blocks]
    return None


def _statements(script: Script, place: Place) -> Iterator[tuple[str, list[str]]]:
    lines = script.lines
    for number, blocks in script.blocks_by_line().items():
        if place.function.first <= number <= min(place.function.last, len(lines)):
            yield lines[number - 1].strip(), blocks
