"""The interface of a feedback. The term is LibAFL's (Fioraldi et al., 2022)."""

from uncheese.explore.bins import Keys
from uncheese.explore.fields import Rows
from uncheese.explore.roles import Roles


class Feedback:
    """Says what is worth telling apart in a state. The archive keeps a route to each feature.

    A subclass in a file of this package is picked up with no other edit. It is made anew whenever
    the fields are judged anew.
    """

    name: str
    is_local = True  # its features mean something else in a level that another seed lays out

    def __init__(self, roles: Roles) -> None:
        pass

    def features(self, rows: Rows) -> Keys:
        """Returns a row of features for each state, with 0 for none. It may have no columns."""
        raise NotImplementedError
