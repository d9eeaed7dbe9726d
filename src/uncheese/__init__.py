"""Finds the exploits in a game before its players do."""

from uncheese.errors import InvalidSetup

__all__ = ["InvalidSetup"]
