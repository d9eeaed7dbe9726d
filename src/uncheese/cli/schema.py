from uncheese.cli.output import print_json


def schema() -> None:
    """Print the JSON Schema of a scenario, for an editor to complete and check it with."""
    from uncheese.scenario.schema import scenario_schema

    print_json(scenario_schema())
