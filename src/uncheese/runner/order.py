"""What a supervisor asks of its worker, besides runs."""

from enum import Enum, auto


class Order(Enum):
    OPEN = auto()  # answered with the GameInfo
    CLOSE = auto()  # answered with an exit status
