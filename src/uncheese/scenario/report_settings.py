"""The [report] table."""

from uncheese.scenario.section import Section


class Report(Section):
    """How the report draws this game."""
