"""The tuning numbers of a map of a target band."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BandSettings:
    """Distances are in half-widths of the band."""

    # Search
    proof_share: float = 0.73  # of the runs, since a band is far easier to find than to prove
    most_proof_runs: int = 12_000  # for the usual band, and more for one that is dearer to prove
    fewest_proof_runs: int = 60  # fewer could not place one setting
    usual_noise: int = 25  # one run's variance, for a rate between 40% and 60%
    misfit: float = 0.4  # by which any model may be off at one point

    # Settings and rules alike. A test is given up at twice its usual cost.
    fewest_values: int = 12  # runs of a setting, or points of a rule, to judge a spread by
    dropped_at: float = 0.45  # the chance of being in the band, where a new try is a better bet
    rounds: int = 8  # in a test of the usual cost, so that it overshoots little
    around_a_setting: float = 0.12  # of each range, in which more of the band is looked for

    # Recommended settings
    recommended: int = 10  # as many as a designer would try
    most_racing: int = 4  # at once, so that the next are chosen with what these have shown
    accepted_at: float = 0.93  # the chance of being in the band, at which its runs stop
    shown_at: float = 0.88  # lower, so that a few more runs do not take a setting off the list
    least_hope: float = 0.15  # by the model, for a setting to be worth its runs
    screening: float = 0.65  # runs that count in no evidence, times one run's variance
    usual_cost: float = 4.5  # in runs, times one run's variance: about two standard errors
    least_gap: float = 0.05  # of a range; two settings that are nearer would play the same
    wide_gap: float = 0.3  # of a range, from which one setting says nothing of another
    margin: float = 0.3  # with none, the claim that any setting is inside would be too dear
    stake: float = 0.6  # of the evidence for that claim, on each setting, since some will fail

    # Rules
    error_of_rules: float = 0.3  # of the proof's, until a claim stands; settings mostly come first
    bar: float = 0.6  # a point's chance of being in the band, for a rule to cover it
    fewest_sample_points: int = 60  # with fewer, a rule may be fitted to their gaps
    runs_a_point: int = 8  # to tell the points' spread from the runs' luck
    most_spread: float = 1.4  # the root mean square distance of a rule's points from the middle


BAND = BandSettings()
