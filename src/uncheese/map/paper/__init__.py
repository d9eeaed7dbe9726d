"""SAGA-ML: Xiao, Southey, Holte and Wilkinson, "Software Testing by Active Learning" (2005)."""

from uncheese.map.paper.loop import PaperMethod

__all__ = ["PaperMethod"]
