"""Fills a template that extends base.html, and writes it as one self-contained file."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from types import CodeType
from typing import ClassVar

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from uncheese.paths import PathScrubber
from uncheese.replacing import replace_text
from uncheese.report import maps, person, scans, story, summary, words
from uncheese.study.study import Study

PACKAGE = "uncheese.report.html"
STYLES = ("base", "report", "pictures", "player", "map", "tables", "coverage", "code")
SCRIPTS = (
    *("dom", "commands", "shapes", "values", "player"),
    *("formulas", "paint", "axes", "map_layers", "explorer", "map", "main"),
)


def write_page(
    file: Path,
    template: str,
    studies: Sequence[Study],
    **context: object,
) -> None:
    """Writes a page. The file appears whole, also when two processes write it at once."""
    script = "\n".join(_static(f"{name}.js") for name in SCRIPTS)
    scrubber = PathScrubber(
        folder for study in studies for folder in (study.folder.resolve(), study.spec.folder)
    )
    page = _environment(scrubber).get_template(template)
    text = page.render(
        styles=Markup("\n".join(_static(f"{name}.css") for name in STYLES)),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=version("uncheese"),
        **context,
    )
    replace_text(file, text)


class _Compiled(BytecodeCache):
    """Keeps compiled templates for the next page, since compiling takes longer than filling."""

    _codes: ClassVar[dict[str, CodeType | None]] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._codes.get(bucket.key)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._codes[bucket.key] = bucket.code


def _environment(scrubber: PathScrubber) -> Environment:
    def shown(text: str) -> str:
        return words.printable(scrubber.text(text))

    environment = Environment(
        loader=PackageLoader(PACKAGE),
        bytecode_cache=_Compiled(),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: shown(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "words": words,
        "summary": summary,
        "scans": scans,
        "story": story,
        "maps": maps,
        "person": person,
    }
    environment.filters["prose"] = lambda text: _with_code_spans(shown(text))
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _with_code_spans(text: str) -> Markup:
    """Sets as code what the terminal shows in backticks."""
    parts = enumerate(text.split("`"))
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part) if index % 2 else escape(part) for index, part in parts)


def _static(name: str) -> str:
    return (files(PACKAGE) / "static" / name).read_text(encoding="utf-8")
