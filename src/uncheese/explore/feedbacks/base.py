"""The interface of a feedback. The term is LibAFL's (Fioraldi et al., 2022)."""

from typing import NamedTuple

from uncheese.explore.bins import Keys
from uncheese.explore.fields import Rows
from uncheese.explore.roles import Roles


class Steps(NamedTuple):
    """Some states, each as its numbers and as the code that led to it."""

    rows: Rows
    code: Keys  # one column, with the rarest block that the move began, unless the game has no code


class Feedback:
    """Says what is worth telling apart in a state. The archive keeps a route to each feature.

    A subclass in a file of this package is picked up with no other edit. It is made anew whenever
    the fields are judged anew.
    """

    name: str
    is_local = True  # its features mean something else in a level that another seed lays out
    has_a_say = True  # in where most emitters return to; or else it only keeps routes

    def __init__(self, roles: Roles) -> None:
        pass

    def features(self, steps: Steps) -> Keys:
        """Returns a row of features for each state, with 0 for none. It may have no columns."""
        raise NotImplementedError
