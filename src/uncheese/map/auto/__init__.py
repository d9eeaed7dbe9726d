"""The default method: a box model and a smooth model, each trusted as far as it predicts well."""

from uncheese.map.auto.loop import AutoMethod

__all__ = ["AutoMethod"]
