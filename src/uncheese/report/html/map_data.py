"""A map as the page's scripts read it."""

import math
from dataclasses import asdict
from typing import Any

from uncheese.map.space import Column
from uncheese.report import words
from uncheese.report.atlas import Atlas, Patch
from uncheese.report.html.packing import Packer, short
from uncheese.study.stored import Study

DIGITS_OF_A_WIDTH = 4


def map_data(study: Study, atlas: Atlas, packer: Packer) -> dict[str, Any]:
    columns = zip(atlas.space.columns, atlas.table.T.tolist(), strict=True)
    view = atlas.framing and {
        "framing": asdict(atlas.framing),
        "places": [place and [short(place[0]), short(place[1])] for place in atlas.places],
        "arrows": [packer.shapes(atlas.arrows(region)) for region in study.regions],
    }
    return {
        "columns": [_column(column, values) for column, values in columns],
        "marks": atlas.marks.tolist(),
        "markNames": list(atlas.mark_names.items()),
        "rules": [_rule(patch, packer) for patch in atlas.patches],
        "axes": atlas.best_axes(),
        "levelAxes": atlas.level_axes,
        "view": view,
    }


def _column(column: Column, values: list[float]) -> dict[str, Any]:
    digits = DIGITS_OF_A_WIDTH - math.ceil(math.log10(column.width))
    labels = [words.printable(words.value(choice)) for choice in column.choices or ()]
    return asdict(column) | {
        "name": words.printable(column.name),
        "choices": labels or None,
        "values": values if column.step else [round(value, digits) for value in values],
    }


def _rule(patch: Patch, packer: Packer) -> dict[str, Any]:
    return {
        "region": patch.region,
        "isLead": patch.is_lead,
        "narrowed": [*patch.box.bounded, *dict(patch.box.choices)],
        "spans": patch.spans,
        "shapes": packer.shapes(patch.shapes),
    }
