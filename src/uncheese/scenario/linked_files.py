"""Reads the files that a scenario names: lists of choices, and a finding that plays a map.

What they hold takes the place of their names. So a study is whole without them, and opening one
reads no other file.
"""

import csv
import io
import json
import math
import re
from pathlib import Path
from typing import Any

from uncheese.errors import UsageError, did_you_mean
from uncheese.scenario.commas import REMEDY
from uncheese.scenario.text_files import read_json, read_text

MAX_FILE_BYTES = 20_000_000
DELIMITERS = ",;\t"  # spreadsheets differ by country

_DECIMAL_COMMA = re.compile(r"[-+\u2212]?\d+(?:[.,\s'\u2019]\d{3})*,\d+(?:e[-+]?\d+)?", re.I)
# What people and spreadsheets write among numbers: one in another style, or that there is none.
_NEARLY_A_NUMBER = re.compile(
    r"""(?!0\d)[-+\u2212\u2013($\u20ac\u00a3\s']*
        (?:\d+(?:[.,\s'\u2019]\d{3})*(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?[-)%$\u20ac\u00a3\s]*
      | n[./]?a\.? | nan | -?inf | null | none | tbd | [-\u2013\u2014?.]+ | \#n/a | \#[\w/]+[!?]""",
    re.IGNORECASE | re.VERBOSE,
)


def with_linked_files(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Returns a scenario's table with the contents of the files that it names."""
    table = {
        key: entry if key == "game" else _with_choices(entry, folder)
        for key, entry in table.items()
    }
    match table:
        case {"map": {"player": str(name)} as settings} if name.lower().endswith(".json"):
            table["map"] = _playing(settings, _path(folder, name), table.get("opening"))
    return table


def _path(folder: Path, name: str) -> Path:
    return folder / name.replace("\\", "/")


def _with_choices(entry: Any, folder: Path) -> Any:
    match entry:
        case {"choices": str(name), **rest}:
            return {"choices": _choices_in(_path(folder, name), rest.pop("column", None)), **rest}
        case {"choices": _}:
            return entry
        case dict():
            return {key: _with_choices(each, folder) for key, each in entry.items()}
        case list():
            return [_with_choices(each, folder) for each in entry]
    return entry


def _choices_in(file: Path, column: object) -> list[Any]:
    """Reads a JSON list, the keys of a JSON object, a column of a table, or a choice a line."""
    if file.suffix.lower() == ".json":
        document = read_json(file, "list of choices", MAX_FILE_BYTES)
        if not isinstance(document, list | dict) or not document:
            raise UsageError(f"{file} lists no choices. Write a JSON list, or an object.")
        return list(document)
    text = read_text(file, "list of choices", MAX_FILE_BYTES)
    is_table = column is not None or file.suffix.lower() in (".csv", ".tsv")
    rows = _column_of(text, column, file) if is_table else enumerate(text.splitlines(), 1)
    cells = {row: cell.strip() for row, cell in rows if cell.strip()}
    if not cells:
        raise UsageError(f"{file} lists no choices. Write one a line.")
    others = {row: cell for row, cell in cells.items() if not _is_number(cell)}
    if not others:
        return list(map(json.loads, cells.values()))
    has_numbers = len(others) < len(cells) or any(map(_DECIMAL_COMMA.fullmatch, others.values()))
    if has_numbers and all(map(_NEARLY_A_NUMBER.fullmatch, others.values())):
        row, cell = min(others.items())
        place = f"row {row}, column {column!r}" if is_table else f"line {row}"
        raise UsageError(
            f"{file}, {place}: {cell!r} is not a number, in a list of numbers. {REMEDY} Delete a "
            "value that is missing. If the choices are text, put them in a JSON list."
        )
    return list(cells.values())


def _is_number(cell: str) -> bool:
    try:
        value = json.loads(cell)
    except ValueError:
        return False
    return isinstance(value, int) or (isinstance(value, float) and not math.isnan(value))


def _column_of(text: str, column: object, file: Path) -> list[tuple[int, str]]:
    """Returns a column's cells, each with its row's number as a spreadsheet shows it."""
    headings: list[str] = []
    for delimiter in DELIMITERS:
        try:
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
            rows = ((number, row) for number, row in enumerate(reader, 1) if any(row))
            own = [heading.strip() for heading in next(rows, (0, []))[1]]
            if column in own:
                place, body = own.index(str(column)), list(rows)
                if delimiter == ",":
                    _require_unsplit_numbers(body, own, place, file)
                return [(number, row[place]) for number, row in body if row[place:]]
        except csv.Error as error:
            raise UsageError(f"{file} is not a table: {error}.") from None
        headings = max(headings, own, key=len)
    if column is None:
        example = json.dumps(headings[0] if headings else "name", ensure_ascii=False)
        raise UsageError(
            f"{file} is a table, whose first row names its columns. Say which holds the choices, "
            f"as in column = {example}. For a plain list, name the file .txt."
        )
    raise UsageError(f"{file} has no column {column!r}. {did_you_mean(str(column), headings)}")


def _require_unsplit_numbers(
    rows: list[tuple[int, list[str]]], headings: list[str], place: int, file: Path
) -> None:
    """Refuses a row that is too long, if a comma in a number may have cut or moved its choice."""
    for number, row in rows:
        for at in range(place + 1) if any(row[len(headings) :]) else ():
            if _DECIMAL_COMMA.fullmatch(cell := ",".join(row[at : at + 2]).strip()):
                raise UsageError(
                    f"{file}, row {number}, column {headings[at]!r}: the comma in {cell!r} parts "
                    f"two cells, and the row has more cells than there are headings. {REMEDY}"
                )


def _playing(settings: dict[str, Any], file: Path, opening: Any) -> dict[str, Any]:
    """Returns a [map] table that plays a finding's actions, and then its policy and its bot."""
    finding = read_json(file, "finding file", MAX_FILE_BYTES)
    for key in sorted(settings.keys() & {"script", "policy"}):
        raise UsageError(
            f"map.{key}: the finding under map.player has its own. Remove one of them."
        )
    try:
        moves = [*finding["actions"], *finding.get("loop", []) * finding.get("rounds", 0)]
        # The opening stays the scenario's, so that the map can vary its arguments.
        has_opening = moves and isinstance(opening, dict)
        has_opened = has_opening and moves[0]["action"] == opening.get("action")
        played = {"script": [_as_line(move) for move in moves[bool(has_opened) :]]}
        keys = {"policy": "policy", "player": "player", "length": "turns"}
        played |= {key: finding[own] for key, own in keys.items() if finding.get(own)}
    except (KeyError, TypeError, AttributeError):
        raise UsageError(f"map.player: {file} is not a finding with actions or a policy.") from None
    return played | {key: value for key, value in settings.items() if key != "player"}


def _as_line(move: dict[str, Any]) -> dict[str, Any]:
    """Makes a line of a script. Its text is quoted, or it could be read as a parameter's name."""
    args = move.get("args", {}).items()
    return move | {"args": {key: _quoted(each) for key, each in args}}


def _quoted(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return "'" + json.dumps(value, ensure_ascii=False)[1:-1].replace("'", "\\'") + "'"
