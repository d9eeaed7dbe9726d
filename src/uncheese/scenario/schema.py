"""A scenario's JSON Schema, for editors."""

from typing import Any

from uncheese.scenario.model import Scenario


def scenario_schema() -> dict[str, Any]:
    schema = Scenario.model_json_schema()
    return {"$schema": "http://json-schema.org/draft-07/schema#", **schema, "title": "uncheese"}
