"""The tuning numbers of a map of a target band."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BandSettings:
    """Distances are in half-widths of the band."""

    # Search
    proof_share: float = 0.73  # of the runs
    most_proof_runs: int = 12_000  # for the usual band, and more for one that is dearer to prove
    fewest_proof_runs: int = 60
    first_even_runs: int = 60
    misfit: float = 0.4  # by which any model may be off at one point
    pool: int = 1000  # points weighed for a setting

    # Recommended settings
    recommended: int = 10
    most_racing: int = 4  # at once
    accepted_at: float = 0.93  # the chance of being in the band, at which its runs stop
    shown_at: float = 0.88
    dropped_at: float = 0.45
    dropped_late_at: float = 0.5  # after half its usual cost, since one near an end is dear
    least_hope: float = 0.15  # by the model, for a setting to be tried
    fewest_runs: int = 12
    screening: float = 0.65  # runs that count in no evidence, times one run's variance
    usual_cost: float = 5.0  # in runs, times one run's variance
    most_cost: float = 8.0
    least_gap: float = 0.05  # of a range, between two settings
    wobble: float = 0.02  # of each range, by which a setting should be able to be off
    gap_from_open: float = 0.3
    liking_for_variety: float = 0.4
    margin: float = 0.3
    stakes: tuple[float, ...] = (0.3, 0.7)  # of the evidence that any setting is inside

    # Rules
    error_of_rules: float = 0.3  # of the proof's, until a claim stands
    bar: float = 0.6  # a point's chance of being in the band, for a rule to cover it
    around_a_setting: float = 0.12  # of each range, in which rules are first looked for
    fewest_sample_points: int = 60  # with fewer, a rule may be fitted to their gaps
    rule_dropped_at: float = 0.3
    most_rules: int = 20
    most_overlap: float = 0.5
    runs_a_point: int = 8
    fewest_points: int = 12
    usual_points: float = 12.0  # times the variance of one point's mean
    overrun: float = 2.5
    most_spread: float = 1.4  # the root mean square distance of a rule's points from the middle


BAND = BandSettings()
