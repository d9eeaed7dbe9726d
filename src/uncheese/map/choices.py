"""The default map where there is a loadout, or a parameter with many choices.

Its runs are of five kinds. Even runs give the overall rate and first sight of everything. The next
two hold one choice, or one pair, and are even in all else, so they also count in the tables. The
fourth packs many doubtful pairs into one loadout, and the last finds the edges of the sweet spots.
"""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from uncheese.map.acquisition import (
    EVEN_SHARE,
    NUDGE,
    SMALLEST_BATCH,
    ContourAcquisition,
    SobolPoints,
)
from uncheese.map.boxes import Box
from uncheese.map.method import CandidateRule, MapMethod, Proposal, Samples
from uncheese.map.models.effects import EffectsModel
from uncheese.map.models.observations import Observations
from uncheese.map.picks import NONE
from uncheese.map.rules.fit import candidates_for
from uncheese.map.rules.sample import sample_around
from uncheese.map.settings import SETTINGS
from uncheese.map.space import Space
from uncheese.map.survey import Survey
from uncheese.stats.arrays import Floats, Indexes

KINDS = "even", "singles", "pairs", "packed", "edges"


class ChoicesMethod(MapMethod):
    """Proposes runs from a model of effects, and fits rules with few names to it."""

    def __init__(
        self, space: Space, samples: Samples, survey: Survey, rng: np.random.Generator
    ) -> None:
        self._space, self._samples, self._survey, self._rng = space, samples, survey, rng
        self._picks = survey.picks
        self._seen = Observations(space, samples.threshold, samples.numeric)
        self._model = EffectsModel(self._seen, self._picks)
        self._contour = ContourAcquisition(self._seen, self._model, rng)
        self._even = SobolPoints(space, rng)
        self._race = Race(survey, rng)
        self._unplayed = Proposal.of(space.reference[:0])
        self._estimated_share: float | None = None

    def propose(self, most: int, planned: int) -> Proposal:
        if not len(self._unplayed.table):
            self._unplayed = self._next_batch(planned)
        batch, self._unplayed = self._unplayed, self._unplayed.only(slice(most, None))
        return batch.only(slice(most))

    def candidates(self) -> list[CandidateRule]:
        self._refit()
        effects, everything = self._model.effects[0], Box.everything(self._space)
        strongest = np.argsort(-effects)[: SETTINGS.shortlist]
        singles = [self._picks.required(everything, pick) for pick in strongest]
        starts = self._model.strong_terms + singles
        sample = sample_around(self._model, starts, self._rng)
        self._estimated_share = float(sample.volumes @ (sample.sweet > 0.5))
        return candidates_for(self._model, sample, starts, self._rng)

    def chance_sweet(self, table: Floats) -> Floats:
        return self._model.predict(table)[1]

    def estimated_share(self) -> float | None:
        return self._estimated_share

    def _refit(self) -> None:
        self._seen.catch_up(self._samples)
        self._model.refit()

    def _next_batch(self, planned: int) -> Proposal:
        space, runs = self._space, len(self._samples)
        count = max(SMALLEST_BATCH, int(SETTINGS.choices_batch_share * runs))
        one_each = len(self._picks) / max(space.parameters, 1)
        first_look = min(SETTINGS.prior_runs * one_each, EVEN_SHARE * planned)
        if runs < max(first_look, min(one_each, planned / 2), count):
            return Proposal.of(self._even.take(count), is_even=True)
        self._refit()
        self._contour.refresh()
        # The main kinds of run share their part of a batch equally, and so do the others.
        is_main = np.isin(KINDS, ("pairs", "packed") if space.loadouts else "singles")
        main, other = SETTINGS.main_share / is_main.sum(), (1 - SETTINGS.main_share) / sum(~is_main)
        _, singles, pairs, packed, edges = (
            round(count * (main if at else other)) for at in is_main
        )
        held = np.vstack([self._race.next_picks(singles), self._next_pairs(pairs)])
        holding = self._picks.draw_holding(held, self._rng)
        steered = Proposal.joined(
            Proposal(holding, np.ones(len(held), np.bool_), held),
            Proposal.of(self._packed(packed)),
            Proposal.of(self._contour.take(edges)),
        )
        steered = steered.only(space.allowed(steered.table))
        even = Proposal.of(self._even.take(count - len(steered.table)), is_even=True)
        return Proposal.joined(steered, even).only(self._rng.permutation(count))

    def _next_pairs(self, count: int) -> Indexes:
        """Returns pairs to hold: first those in doubt, and then those that may be the strongest."""
        pairs, chances, _ = self._model.suspects
        doubtful = np.argsort(-chances, kind="stable")[: count // 2]
        held = pairs[doubtful[chances[doubtful] > SETTINGS.doubtful_pair]]
        held = np.vstack(
            [held, held[chances[doubtful[: len(held)]] > 0.2]]
        )  # the likely ones twice
        return np.vstack([held, self._race.next_pairs(self._likely_pairs(), count - len(held))])

    def _likely_pairs(self) -> list[tuple[int, int]]:
        """Returns the pairs that are terms of the model, and those of its strongest picks."""
        picks, (effects, _) = self._picks, self._model.effects
        best = np.argsort(-effects)[: SETTINGS.strongest_picks].tolist()
        pairs = [(one, other) for one in best[:2] for other in best]
        pairs += [(p[0], p[1]) for p in map(picks.in_box, self._model.strong_terms) if len(p) == 2]
        return sorted({(min(pair), max(pair)) for pair in pairs if picks.go_together(*pair)})

    def _packed(self, count: int) -> Floats:
        """Returns the points that are likeliest to be strong in a way that the model lacks.

        Runs that did well are among them, since playing one again tries all its picks at once.
        """
        picks, (pairs, chances, untried) = self._picks, self._model.suspects
        did_well, own_chances = self._model.lucky_points(SETTINGS.recent_runs * count)
        drawn = self._space.draw(SETTINGS.draws_a_packed_run * count, self._rng)
        # Of a point that is surely strong, it remains to learn which picks it needs.
        sure = did_well[own_chances > SETTINGS.sure_point].repeat(SETTINGS.runs_a_pair, axis=0)
        nudged = self._space.nudged(sure, NUDGE, self._rng)
        pool = np.vstack([did_well, nudged, drawn])
        worth = np.pad(
            own_chances * (own_chances <= SETTINGS.sure_point), (0, len(pool) - len(did_well))
        )
        worth[len(did_well) :][: len(nudged)] = 1
        # A pair that is in real doubt is better held by itself, with other partners each time.
        hopes = np.where(chances < SETTINGS.doubtful_pair, chances, 0) - untried
        by_pair = csr_array((hopes, tuple(pairs.T)), (len(picks), len(picks)))
        picked = picks.matrix(picks.of(pool), paired=True)
        worth += ((picked @ by_pair) * picked).sum(1) + untried * picked.sum(1) ** 2 / 2
        # Where the model expects success already, one more would show nothing.
        worth *= 1 - self._model.predict(pool)[1]
        return pool[np.argsort(-worth, kind="stable")[:count]]


class Race:
    """Gives runs to the choices and the pairs whose place in their table is in doubt."""

    def __init__(self, survey: Survey, rng: np.random.Generator) -> None:
        self._survey, self._rng = survey, rng

    def next_picks(self, count: int) -> Indexes:
        """Returns picks to hold: those that may be in the top, and a few that may be useless."""
        tallies, blocks = self._survey.tallies(), self._survey.picks.blocks
        held = np.full((count if tallies else 0, 2), NONE)
        if tallies is None:
            return held
        (means, errors), weights = tallies.estimates, np.zeros(len(self._survey.picks))
        for block in blocks.values():
            top = min(SETTINGS.top_choices, math.isqrt(len(block)))
            drawn = np.sort(self._rng.normal(means[block], errors[block]))  # as Thompson would
            bar = drawn[-top - 1 : len(block) - top + 1].mean()
            in_top = ndtr((means[block] - bar) / errors[block])
            doubts = in_top * (1.05 - in_top)  # a sure leader still gets a few, for its interval
            own = doubts * errors[block] / (1 + tallies.unscored[block]) + np.finfo(float).tiny
            weights[block] = own / own.sum() * errors[block].mean() * math.sqrt(len(block))
        # Each further run of one choice is worth less, as with seats by D'Hondt's method.
        leaders = np.argsort(-weights, kind="stable")[:count]
        turns = weights[leaders, None] / np.arange(1, count + 1)
        held[:, 0] = leaders[np.argsort(-turns, axis=None, kind="stable")[:count] // max(count, 1)]
        weak = tallies.nearly_weak().repeat(SETTINGS.runs_a_pair)[
            : int(SETTINGS.weak_share * count)
        ]
        held[count - len(weak) :, 0] = weak
        return held

    def next_pairs(self, pairs: list[tuple[int, int]], count: int) -> Indexes:
        """Returns those of these pairs that may beat both their picks, until that is known."""
        tallies, wanted = self._survey.tallies(), list[tuple[int, int]]()
        if tallies is None:
            return np.empty((0, 2), np.intp)
        hopes = {}
        for pair in pairs:
            scores, alone = tallies.of_pair(*pair), tallies.estimates[0][list(pair)].max()
            error = tallies.deviation / math.sqrt(len(scores) + 1)
            lead = (scores - alone).sum() / (len(scores) + 1)
            # Seven standard errors prove a pair even among millions.
            if len(scores) < SETTINGS.most_held_runs and 0 < lead + error / 2 < 7 * error:
                hopes[pair] = alone + lead + error
        for pair in sorted(hopes, key=lambda pair: -hopes[pair]):
            wanted += [pair] * SETTINGS.runs_a_pair
        return np.reshape(np.array(wanted[:count], np.intp), (-1, 2))
