"""The [map.paper] table."""

from uncheese.scenario.section import Section


class PaperMap(Section):
    """The SAGA-ML paper's settings."""
