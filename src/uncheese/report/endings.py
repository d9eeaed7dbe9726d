"""How a run ended, in words."""

from uncheese.runs import Ending

ENDINGS = {
    Ending.GOAL: "The goal was met.",
    Ending.UNLESS: "The run met its 'unless' condition, and so failed.",
    Ending.DONE: "The game ended, and the goal was not met.",
    Ending.EXHAUSTED: "The actions ran out, and the goal was not met.",
    Ending.INVALID: "The game has no such start.",
    Ending.CRASH: "The game crashed.",
    Ending.HANG: "The game hung.",
    Ending.UNREADABLE: "An expression failed on the state.",
}
