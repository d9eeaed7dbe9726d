"""The sample game: eleven-a-side soccer, written as any user's game would be."""

from uncheese.soccer.game import Soccer

__all__ = ["Soccer"]
