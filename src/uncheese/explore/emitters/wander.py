"""The emitter of Go-Explore itself: first return, then explore."""

from uncheese.explore.archive import Archive
from uncheese.explore.emitters.base import Emitter, Proposal


class Wander(Emitter):
    """Plays at random from a state that has rare features."""

    name = "wander"

    def share(self, archive: Archive) -> float:
        return 4 * super().share(archive)  # about as much as the other random emitters together

    def propose(self, archive: Archive) -> Proposal:
        return self.wandering(archive.choose(self))
