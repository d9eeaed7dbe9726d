"""For methods that only flag a success: tests each until it is worth a proof, or hopeless."""

import zlib
from collections import deque

from uncheese.evidence.rates import chance_above, clearly_above
from uncheese.hunt.candidate import Candidate, Trial
from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import Plan
from uncheese.search.protocol import Task

HOPELESS = 0.1
MOST_RUNS = 400


class Screening:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._flagged: set[int] = set()
        self._waiting: deque[Candidate] = deque()

    def flag(self, plan: Plan, win: Trial) -> None:
        lab = self._lab
        played = plan.with_moves(plan.moves[: win.reached])
        digest = zlib.crc32(ascii(played).encode())
        if digest in self._flagged or not lab.is_news(win):
            return
        self._flagged.add(digest)
        if lab.seeks_bug or lab.scenario.hunt.evidence == "80-of-100":
            lab.enter(Candidate(plan, win))
        else:
            self._waiting.append(Candidate(plan, win))

    def next_task(self) -> Task[None] | None:
        return self._screen(self._waiting.popleft()) if self._waiting else None

    def _screen(self, candidate: Candidate) -> Task[None]:
        lab, asked = self._lab, 0
        bar = clearly_above(lab.threshold)
        while asked < MOST_RUNS and not candidate.proofs and not candidate.is_retired:
            # The flagged run counts here, since nothing is claimed yet.
            if chance_above(candidate.successes + 1, candidate.trials + 1, bar) < HOPELESS:
                return
            runs = min(max(asked // 2, 1), 16)
            asked += runs
            yield from lab.test(candidate, runs)
