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
    more_rules_later: float = 1.15  # a factor on the runs kept at an early look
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
    smallest_batch: int = 32
    batch_share: float = 0.012  # of the runs so far, so that a run's cost does not grow
    runs_before_first_gp: int = 60
    least_even_share: float = 0.15  # of a batch
    most_contour_share: float = 0.6  # of a batch
    least_trust_in_faces: float = 0.5

    # Acquisition
    most_suspects: int = 4
    retests: int = 2  # of one suspect at a time
    suspect_accepted_at: float = 2.2  # a log likelihood ratio
    suspect_cleared_at: float = -1.7
    recent_finds: int = 6  # by which the worth of finding more is judged
    tries_a_probe: int = 4
    findable: float = 0.5  # over the even runs, the volume that a hit spot likely has
    surprise_weight: int = 3  # against how well a success's neighbours did
    dwindling: float = 0.6  # large spots are found first, so the next brings less
    contour_pool: int = 1500  # points weighed
    contour_nudge: float = 0.03  # of each range

    # Box model
    usual_reach: float = 0.12  # of a range, until some spots have been seen
    usually_matter: int = 5  # parameters, however many there are
    split_every: int = 5  # fits
    split_gain: float = 2.0  # in log likelihood
    least_support: float = 1.0  # in log likelihood
    refit_every: int = 8  # updates, for a spot that was not probed
    neighbours: int = 2000  # runs that a success's promise is judged by
    choice_prior: float = 0.4  # that a box with only some choices has a given one
    least_relevance: float = 0.01  # a run less likely than this to be inside is ignored
    evidence_discount: float = 0.8  # real sweet spots are not quite boxes
    strongest_run: float = 4.0  # in log likelihood
    edge_tolerance: float = 0.15  # in log odds, between a face's rate and the threshold
    evidence_kept_in_a_split: float = 0.5
    core_power: float = 1.5  # how tightly a probe keeps to a spot's middle
    probe_chance: tuple[float, ...] = (0.35, 0.65)  # of being inside, for a probe of faces
    unscored_weight: float = 0.25  # of an invalid or faulted run
    least_noise: float = 0.002
    scale_margin: float = 0.05  # around a metric's values

    # Gaussian process and ensemble
    most_knots: int = 160
    stretch: float = 1.3  # the length scale's step from one fit to the next
    first_height: float = 1.3  # in log odds
    safe_lead: int = 8  # in log likelihood, over a fit from scratch
    shaky_below: int = 4  # degrees of freedom
    most_gp_runs: int = 12_000  # more than these are sampled
    negligible_weight: float = 0.25  # a model with less would only blur the other
    clear_lead: float = 2.0  # in squared error over the noise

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
    even_points: int = 6000
    most_even_points: int = 40_000
    points_without_spots: int = 20_000  # where no box model says where to look
    sweet_points: int = 2500  # with fewer, faces would be fitted to their gaps
    points_a_spot: int = 700
    spot_margin: float = 0.06  # of a spot's width, drawn beyond each face

    # Rule induction. A bar is a point's chance of being sweet.
    covering_bar: float = 0.45  # a little under half is best for the F1 score
    first_bar: float = 0.7  # or one loose box would swallow several good ones
    much_dull: float = 0.05  # of the gain lost to dull points, which calls for a second fit
    wary_first_bar: float = 0.92  # in that fit
    highest_bar: float = 0.85
    worthless_bar: float = 0.35  # where covering a point adds nothing to a map
    overlap_gain: float = 0.025  # a fat rule is cheaper to prove than a thin one
    overlap_stake: float = 0.7  # of an overlap, on which conditions are charged
    least_gain: float = 0.001  # of all there is to gain, for a rule that only trims
    more_gain_a_rule: float = 0.0007  # since a long list is not read
    kept_if_apart: float = 0.65  # a rule this much alone,
    kept_if_sweet: float = 0.65  # and this surely sweet, always stays
    least_short_rule: float = 0.04  # of all the gain, for such a rule among many choices
    least_gap: float = 0.02  # of a rule's gain, for a gap to be cut out
    most_lost_starts: int = 6  # in a row, before only the box model's spots are tried
    most_rules: int = 100
    most_columns: int = 40  # that are tried for a rule
    misfit_runs: int = 2000  # the latest in a rule, set against the models
    misfit_luck: float = 1.2  # standard errors: faces were placed where runs did well
    provable_margin: float = 2.6  # in standard errors
    fewest_cuts: int = 400  # along a real column
    condition_charge: float = 0.01  # of a rule's gain, for each condition
    digit_charge: float = 0.001  # and for each digit of an edge

    name_charge: float = 0.05  # of a rule's gain, for each name from a long list of choices
    more_gain_a_name: float = 0.006  # of all there is to gain, for each name in the rules so far
    plain_regions: int = 4  # the largest, for which a rule of few conditions is sought
    plain_enough: float = 0.55  # of a region, for such a rule to hold
    plain_trims: int = 3  # in which one that holds more is cut down to that
    plain_inside: float = 0.8  # of such a rule, that must lie in its region
    plain_worth: float = 0.3  # of what it holds
    least_plain_rule: float = 0.25  # of the largest rule's share, to come first in its region

    # Audits of the proof
    growth_between_audits: float = 1.7  # in the proof's runs; squared where the game starts slowly
    fewest_runs_between_audits: int = 150  # unless a time limit may end the proof at any moment
    audited_runs: int = 800  # the latest, that an audit picks from
    most_late_replays: int = 8


SETTINGS = MapSettings()
