"""From a run that met a bug's goal to a finding."""

from operator import attrgetter

from uncheese.hunt.candidate import Candidate
from uncheese.hunt.kinds import Kind
from uncheese.hunt.lab import Lab
from uncheese.hunt.once import Effort, Sighting
from uncheese.hunt.shrinking import deletions, plainer_values
from uncheese.search.protocol import Task

EFFORT = Effort(retries=12, shrinking_runs=400, recurrences=400, other_seeds=50)


def settle_bug(lab: Lab, candidate: Candidate) -> Task[None]:
    candidate.is_retired = True
    win = candidate.win
    if not lab.is_news(win):
        return
    inputs_of, is_same = lab.repertoire.inputs, attrgetter("success")
    sighting = Sighting("bug", win.played, win.seed, win.outcome, inputs_of, is_same)
    first = Kind.of(sighting.finding(), [win], lab.features)
    lab.kinds.all.append(first)  # so that it is reported even if the budget ends here
    yield from sighting.pin_down([*deletions(win.played), plainer_values(lab.repertoire)], EFFORT)

    lab.kinds.all.remove(first)
    shrunk = lab.as_trial(sighting.plan, win.seed, sighting.outcome) if sighting.recurs else win
    kind = Kind.of(sighting.finding(), [shrunk], lab.features)
    kind.copies = first.copies
    if lab.kinds.add(kind):
        yield from sighting.measure(lab.seeds, EFFORT)
        kind.finding = sighting.finding()
