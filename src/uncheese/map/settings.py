"""The tuning numbers of a map's search and of its default method."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MapSettings:
    """One set serves every game. The paper's method has [map.paper] in the scenario."""

    # Splitting the budget between search and confirmation
    least_confirming_share: float = 0.03
    most_confirming_share: float = 0.55
    least_confirming_runs: int = 40  # for a spot that is found after the last look
    latest_first_look: int = 10_000  # in runs, so that a stopped study has leads
    growth_between_looks: float = 1.9
    always_afforded: float = 0.01  # of the runs: a small spot is still worth knowing
    search_returns: float = 0.25  # a map improves as this power of its search's runs
    unfound: int = 3  # over the runs, the share of the space yet to be found
    simulations: int = 400  # of the confirmation, to forecast what it proves
    test_overhead: float = 1.15  # tests overshoot, and regions are measured
    test_overrun: int = 3  # times its expected runs, after which the next goes first

    # Confirmation
    fewest_region_runs: int = 10
    recorded_runs: int = 8  # of a region, so that a click in it finds one near by
    runs_kept_for_a_join: int = 3  # to measure the region that two rules form
    test_stride: float = 0.3  # of the runs that a rule should still need, asked at once
    long_shot: int = 3  # luck can make a test this many times cheaper, or dearer
    large_rule: float = 0.03  # of all that the rules cover
    second_chance: float = 1.5  # standard errors of hope for a large, unlucky rule
    replaced_at: float = 0.7  # an earlier rule goes when new ones cover this much
    bets: tuple[float, ...] = (
        0.35,
        0.65,
        0.9,
        1.15,
        1.6,
    )  # multiples of the stake that suits the guess
    cost_of_several_bets: float = 0.4  # in log evidence
    faintest_provable: float = 2.4  # in standard errors
    refuted_at: float = 2.0  # standard errors under the threshold
    doubt_of_spread: float = 0.1  # a guess is off by this part of a score's spread
    doubt_of_margin: float = 0.12  # and by this part of its own margin

    # Batches

    # Acquisition

    # Box model

    # Gaussian process and ensemble

    # Effects model, for many choices
    most_effects_runs: int = 20_000  # the latest
    most_newton_steps: int = 5
    misfit_of_effects: float = 0.3  # in log odds, since no game is just a sum of effects
    usual_terms: int = 3  # that a game is expected to need
    new_terms_a_fit: int = 4
    most_terms: int = 80
    least_term_support: float = 2.0  # in log likelihood
    parent_picks: int = 20  # that may be narrowed by a number, or start a rule
    leading_picks: int = 2  # whose pairs are suspected from the start
    leading_at: float = 4.0  # in standard errors
    bins_of_effects: int = 20  # along a number

    # Acquisition, for many choices
    choices_batch_share: float = 0.05  # of the runs so far
    first_runs_a_choice: int = 12  # that are even, before any is steered
    first_share: float = 0.15  # of the runs, and no more than this
    # Of a batch: holding one choice, holding a pair, packed with pairs, and on the contour.
    loadout_shares: tuple[float, ...] = (0.1, 0.3, 0.3, 0.2)
    choice_shares: tuple[float, ...] = (0.5, 0.1, 0.05, 0.15)
    doubtful_pair: float = 0.03  # its chance of being strong, from which it is held
    strong_points: float = 0.005  # the share that is expected to be strong for an unknown reason
    sure_point: float = 0.7  # its chance of being one, from which its neighbours are played
    recent_runs: int = 100  # for each packed run, among which it looks for one to play again
    draws_a_packed_run: int = 10
    strongest_picks: int = 7  # whose pairs are measured
    top_choices: int = 12
    weak_share: float = 0.25  # of the runs that hold one choice, for those that may be useless
    most_weak_runs: int = 60
    runs_a_pair: int = 3  # in one batch
    most_pair_runs: int = 80

    # Tables of choices
    prior_runs: tuple[float, float] = (3, 12)  # that the overall mean counts as, in a choice's
    pair_prior_runs: int = 8
    most_pairs: int = 10
    table_error_share: float = 1 / 6  # of what is left of the study's error
    first_audit_of_rates: int = 50  # in fair runs
    growth_between_audits_of_rates: int = 8

    # Posterior sample

    # Rule induction. A bar is a point's chance of being sweet.

    least_plain_rule: float = 0.25  # of the largest rule's share, to come first in its region

    # Audits of the proof
    growth_between_audits: float = 1.7  # in the proof's runs; squared where the game starts slowly
    fewest_runs_between_audits: int = 150  # unless a time limit may end the proof at any moment
    audited_runs: int = 800  # the latest, that an audit picks from
    most_late_replays: int = 8


SETTINGS = MapSettings()
