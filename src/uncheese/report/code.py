"""Which of a game's code a study ran, as figures, as sentences and as an LCOV file."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple, Self

from uncheese.report import words
from uncheese.source import Code, Place, Script
from uncheese.study.study import Study

MOST_NAMED = 5
MOST_SHOWN = 1_500_000  # characters of source in one page


class ScriptRun(NamedTuple):
    """How much of one script ran."""

    script: Script
    ran: int  # functions
    of: int


class CodeReport:
    """A study's coverage of its game's code."""

    def __init__(self, study: Study, code: Code) -> None:
        self.code, run = code, study.results.code
        self._blocks, self._plain = run.blocks, set(run.plain)
        self.ran = code.functions_with(self._blocks)
        self.by_shortcuts = self.ran - code.functions_with(run.plain)
        lines = study.spec.changed
        self.changed = None if lines is None else code.functions_on(lines)

    @classmethod
    def of(cls, study: Study) -> Self | None:
        code = study.info.code
        return cls(study, code) if code and code.functions and study.spec.verb != "map" else None

    def document(self) -> dict[str, Any]:
        document = {"code": self._counts(self.code.functions)}
        if self.changed is not None:
            unrun = [each.name for each in self.changed if each not in self.ran]
            document["changed"] = self._counts(self.changed) | {"never_ran": unrun}
        return document

    def headlines(self) -> list[str]:
        """Says how much ran, of the game and of what has changed."""
        ran, of = len(self.ran), len(self.code.functions)
        share = f"{words.percent(ran / of)} of the game's functions ran ({ran:,} of {of:,})"
        ahead = f", {len(self.by_shortcuts):,} of them only after a shortcut"
        return [f"{share}{ahead * bool(self.by_shortcuts)}.", *self._on_changes()]

    def sentences(self) -> list[str]:
        lines = self.headlines()
        unrun = {each.script.file: each.of for each in self.scripts() if not each.ran}
        if unrun:
            sizes = [f"{file} ({words.count(count, 'function')})" for file, count in unrun.items()]
            lines.append(f"The largest scripts that never ran: {_some(sizes)}.")
        elif missed := [
            each.name for each in _largest(self.code.functions) if each not in self.ran
        ]:
            lines.append(f"The largest functions that never ran: {_some(missed)}.")
        if scenes := self._unrun_scenes(unrun):
            lines.append(f"The largest scenes that never ran: {_some(scenes)}.")
        return lines

    def scripts(self) -> list[ScriptRun]:
        """Returns the scripts, those with the most functions that never ran first."""
        ran, of = (Counter(place.file for place in e) for e in (self.ran, self.code.functions))
        runs = [ScriptRun(s, ran[s.file], of[s.file]) for s in self.code.scripts if of[s.file]]
        return sorted(runs, key=lambda each: each.ran - each.of)

    def shown(self) -> set[str]:
        """Returns the scripts whose text a page has room for, the changed ones first."""
        changed = {each.file for each in self.changed or ()}
        scripts = sorted((e.script for e in self.scripts()), key=lambda e: e.file not in changed)
        sizes = accumulate(len(each.text) for each in scripts)
        return {
            e.file for e, size in zip(scripts, sizes, strict=True) if size <= MOST_SHOWN and e.text
        }

    def marked_lines(self, script: Script) -> Iterator[tuple[str, str]]:
        """Yields each line of a script with a word for how it ran, or none if it is no code."""
        by_line = script.blocks_by_line()
        for number, text in enumerate(script.text.removesuffix("\n").split("\n"), 1):
            blocks, mark = by_line.get(number, []), ""
            if self._plain.intersection(blocks):
                mark = "ran" if self._blocks.issuperset(blocks) else "partly"
            elif blocks:
                mark = "ahead" if self._blocks.intersection(blocks) else "never"
            yield text, mark

    def lcov(self) -> Iterator[str]:
        """Yields the lines of a tracefile, in which 1 stands for any number of times."""
        for script, ran, of in sorted(self.scripts(), key=lambda each: each.script.file):
            yield f"SF:{words.printable(script.file).replace(chr(10), ' ')}"
            for place in (each for each in self.code.functions if each.file == script.file):
                name = " ".join(place.function.name.split())
                yield f"FN:{place.function.first},{name}"
                yield f"FNDA:{int(place in self.ran)},{name}"
            yield from (f"FNF:{of}", f"FNH:{ran}")
            by_line = sorted(script.blocks_by_line().items())
            hits = {line: not self._blocks.isdisjoint(blocks) for line, blocks in by_line}
            yield from (f"DA:{line},{int(has_run)}" for line, has_run in hits.items())
            yield from (f"LF:{len(hits)}", f"LH:{sum(hits.values())}", "end_of_record")

    def _counts(self, functions: list[Place]) -> dict[str, Any]:
        ran, ahead = (len(each.intersection(functions)) for each in (self.ran, self.by_shortcuts))
        return {"ran": ran, "of": len(functions)} | ({"by_shortcuts": ahead} if ahead else {})

    def _unrun_scenes(self, unrun: dict[str, int]) -> list[str]:
        sizes = {
            scene: sum(unrun.get(file, 0) for file in self.code.scenes[scene])
            for scene, own in self.code.own_scripts.items()
            if unrun.keys() >= set(own)
        }
        return sorted(sizes, key=lambda scene: -sizes[scene])

    def _on_changes(self) -> list[str]:
        if self.changed is None:
            return []
        if not self.changed:
            return ["No function differs from that revision, so it scanned the whole game."]
        unrun = [each.name for each in self.changed if each not in self.ran]
        ahead = [each.name for each in self.changed if each in self.by_shortcuts]
        changed = words.count(len(self.changed), "changed function")
        return [
            f"It ran {len(self.changed) - len(unrun):,} of {changed}.",
            *[f"Changed, and never reached: {_some(unrun, 4 * MOST_NAMED)}."] * bool(unrun),
            *[f"Changed, and reached only after a shortcut: {_some(ahead)}."] * bool(ahead),
        ]


def _largest(functions: list[Place]) -> list[Place]:
    return sorted(functions, key=lambda each: each.function.first - each.function.last)


def _some(names: list[str], most: int = MOST_NAMED) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * bool(names[most:])
