"""Crafter, with its screen in the state."""

from benchmarks.tasks.games.craft import Crafter


class CrafterScreen(Crafter):
    def state(self):
        return super().state() | {"screen": self.env.render()}
