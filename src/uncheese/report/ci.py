"""Checks as the terminal, `--json`, JUnit and a pull request show them."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from rich.console import Console

from uncheese.check.verdict import Check, CheckStatus
from uncheese.paths import PathScrubber
from uncheese.report import words
from uncheese.report.terminal import say
from uncheese.results import Finding, Region
from uncheese.study.finding_files import as_document

MOST_OTHER_WAYS = 3


def headline(checks: Sequence[Check]) -> str:
    counts = Counter(check.status for check in checks)
    listed = ", ".join(f"{counts[state]} {state}" for state in CheckStatus if counts[state])
    failed = sum(not check.passes for check in checks)
    text = f"{'Failed' if failed else 'Passed'}: {listed}."
    if any(check.verdict.other_ways for check in checks):
        text += " The search also met the goal in another way."
    if any(check.verdict.new_errors for check in checks):
        text += " It also met a new error."
    return text


def explanation(check: Check) -> list[str]:
    verdict = check.verdict
    lines = [verdict.reason]
    if verdict.now:
        lines.append(f"Now: {words.rate(verdict.now)}.")
    if verdict.nearby:
        lines.append(f"Best nearby: {words.what(verdict.nearby)}; {_how_often(verdict.nearby)}.")
        if isinstance(verdict.nearby, Finding) and verdict.nearby.fault:
            lines.append(f"There the game says: {verdict.nearby.cause}.")
    for other in verdict.other_ways[:MOST_OTHER_WAYS]:
        lines.append(
            f"Another {other.kind}, which no file here has: {words.what(other)}; "
            f"{_how_often(other)}. Run a hunt or a scan to keep it as a finding."
        )
    for error in verdict.new_errors:
        lines.append(f"New {error.kind}: {error.cause}; {words.what(error)}; {_how_often(error)}.")
    return lines


def print_check(console: Console, check: Check) -> None:
    title = f"{'pass' if check.passes else 'FAIL'}  {_status(check)}  {check.path}"
    say(console, title, "green" if check.passes else "bold red")
    for line in explanation(check):
        say(console, line, indent=6)


def checks_document(checks: Sequence[Check]) -> dict[str, Any]:
    def entry(check: Check) -> dict[str, Any]:
        measured = {"now": check.verdict.now, "nearby": check.verdict.nearby}
        return {
            "path": str(check.path),
            "status": check.status,
            "mark": check.mark,
            "passes": check.passes,
            "reason": check.verdict.reason,
            "steps": check.steps,
            **{name: as_document(each) for name, each in measured.items() if each},
            "other_ways": [as_document(each) for each in check.verdict.other_ways],
            "new_errors": [as_document(each) for each in check.verdict.new_errors],
        }

    return {"checks": [entry(check) for check in checks]}


def as_junit(checks: Sequence[Check]) -> str:
    errors = sum(check.status is CheckStatus.ERROR for check in checks)
    failures = sum(not check.passes for check in checks) - errors
    counts = {"tests": str(len(checks)), "failures": str(failures), "errors": str(errors)}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="uncheese check")
    for check in checks:
        name, text = map(_for_xml, _as_shared(check))
        case = ElementTree.SubElement(
            suite, "testcase", classname="uncheese", name=name, time=f"{check.seconds:.2f}"
        )
        if check.passes:
            ElementTree.SubElement(case, "system-out").text = f"{_status(check)}: {text}"
        else:
            tag = "error" if check.status is CheckStatus.ERROR else "failure"
            ElementTree.SubElement(case, tag, message=_status(check)).text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=False) + "\n"


def as_markdown(checks: Sequence[Check]) -> str:
    lines = [f"### uncheese check\n\n**{headline(checks)}**\n", "| | Status | Finding | Detail |"]
    lines.append("|---|---|---|---|")
    for check in sorted(checks, key=lambda check: check.passes):
        name, text = _as_shared(check)
        detail = "<br>".join(map(_as_code, text.splitlines()))
        cells = (
            "pass" if check.passes else "**fail**",
            _status(check),
            _as_code(name),
        )
        lines.append(f"| {' | '.join(cells)} | {detail} |")
    return "\n".join(lines) + "\n"


def _as_shared(check: Check) -> tuple[str, str]:
    """Returns its file's name and its explanation, with no absolute path."""
    scrubber = PathScrubber([Path.cwd()])
    return scrubber.text(check.path.as_posix()), scrubber.text("\n".join(explanation(check)))


def _status(check: Check) -> str:
    return f"{check.status} ({check.mark})" if check.mark else str(check.status)


def _how_often(subject: Finding | Region) -> str:
    if isinstance(subject, Finding) and subject.evidence == "once":
        return f"on seed {subject.seed}"
    return words.rate(subject)


def _for_xml(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "?", words.printable(text))


def _as_code(text: str) -> str:
    """Sets text as Markdown code.

    Only in a code span is a game's text safe from becoming a link, a mention or a tag.
    """
    text = words.printable(text).replace("\n", " ").replace("|", "\\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"
