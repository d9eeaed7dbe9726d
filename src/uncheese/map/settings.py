"""The tuning numbers of a map's proof, its audits and its search among many choices."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MapSettings:
    """One set serves every game. The paper's method has [map.paper] in the scenario."""

    # Splitting the budget between search and confirmation
    least_confirming_share: float = 0.03  # so that regions get usable intervals
    most_confirming_share: float = 0.55  # a rule that needs more is better improved than proved
    least_confirming_runs: int = 40  # for a spot that is found after the last look
    latest_first_look: int = 10_000  # in runs, so that a stopped study has leads
    always_afforded: float = 0.01  # of the runs: a small spot is still worth knowing
    search_returns: float = 0.25  # a map improves as this power of its search's runs
    simulations: int = 400  # of the confirmation, which forecasts a chance to within 2.5%
    test_overhead: float = 1.15  # tests overshoot, and regions are measured

    # Confirmation
    fewest_region_runs: int = 10  # with fewer, its interval says nothing
    recorded_runs: int = 8  # of a region, so that a click in it finds one near by
    runs_kept_for_a_join: int = 3  # to measure the region that two rules form
    long_shot: int = 3  # luck can make a test this many times cheaper, or dearer
    second_chance: float = 1.5  # standard errors of hope for an unlucky rule, if runs are left
    replaced_at: float = 0.7  # an earlier rule goes when new ones cover this much
    bets: int = 5  # spread evenly around the stake that suits the guess, which may be wrong
    cost_of_several_bets: float = 0.4  # in log evidence, against the best of them alone
    doubt: float = 0.1  # a guess is off by this part of a score's spread and of its own margin
    least_plain_rule: float = 0.25  # of the largest rule's share, to come first in its region

    # Effects model, for many choices
    most_effects_runs: int = 20_000  # the latest, which bounds a fit's time
    most_newton_steps: int = 5  # since each fit starts from the last
    misfit_of_effects: float = 0.3  # in log odds, since no game is just a sum of effects
    usual_terms: int = 3  # that a game is expected to need
    most_terms: int = 80  # each is a dense column, so they set a fit's memory
    shortlist: int = 20  # the picks, pairs or terms that get a closer look, which is slow
    leading_at: float = 4.0  # standard errors, which luck does not reach among 1,000 picks
    bins_of_effects: int = 20  # along a number; a term's runs cannot place a finer edge

    # Acquisition, for many choices
    choices_batch_share: float = 0.05  # of the runs so far, since each batch needs a whole fit
    main_share: float = 0.55  # of a batch: for pairs where there is a loadout, or else for choices
    doubtful_pair: float = 0.03  # its chance of being strong, from which it is held
    strong_points: float = 0.005  # the share that is expected to be strong for an unknown reason
    sure_point: float = 0.7  # its chance of being one, from which its neighbours are played
    recent_runs: int = 100  # for each packed run, among which it looks for one to play again
    draws_a_packed_run: int = 10  # more would pack hardly better
    strongest_picks: int = 7  # whose pairs with the best two are measured
    top_choices: int = 12  # that a reader looks at
    weak_share: float = 0.25  # of the runs that hold one choice, for those that may be useless
    runs_a_pair: int = 3  # in one batch; more would be chosen on stale evidence
    most_held_runs: int = 70  # for a pair or a weak choice: a gap that needs more is small

    # Tables of choices
    prior_runs: int = 10  # with fewer, a choice's or a pair's own mean is mostly luck
    most_pairs: int = 10  # that a reader looks at
    table_error_share: float = 1 / 6  # of what is left of the study's error; rules matter more

    # Audits
    first_audit_of_rates: int = 50  # in fair runs, so that a leak costs few of them
    growth_between_audits_of_rates: int = 8  # they seldom change a map, so they are rare
    fewest_runs_between_audits: int = 150  # unless a time limit may end the proof at any moment
    first_audited_runs: int = 200  # that an audit picks from, as those least touched by a leak
    audited_runs: int = 800  # the latest, that it picks from too
    most_late_replays: int = 8  # each needs a new process


SETTINGS = MapSettings()
