"""The tuning numbers of triage."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TriageSettings:
    """One set serves every game. Each oracle also has an `Effort`, and each test its own levels."""

    # Sharing the budget with the search
    ample_runs: int = 4000  # with more than this left, the search goes on beside triage
    most_share: float = 0.5  # of the runs, for hits that need no rate and were not asked about
    early_share: float = 0.65  # of the budget, before a game with offers has its hits shrunk
    free_runs: int = 300  # that such hits may have beyond that share
    most_waiting: int = 200  # hits of one cause
    most_leads: int = 10  # of one oracle, among the hits that no new process has had
    steps_to_join_gaps: int = 600  # in which a scan may show a further escape to be a known one
    most_offered: int = 500  # names of actions that a finding keeps
    most_beside: int = 50  # other errors, and other escapes, that it keeps

    # Known findings
    recognition_runs: int = 8  # to see how one that is not a fault ends on today's build
    most_copies_counted: int = 10_000

    # Confirming a rate
    runs_before_restarts: int = 8  # of a proof, within which most that will fail have done so
    most_contenders: int = 40
    screening_odds: float = 12  # screening may err this many times as often as the proof
    early_runs: int = 400  # like a candidate's, until whose steps a streak is enough for a proof
    dear_steps: int = 30  # that a candidate must have for that, or for its proof to pause
    early_streak: int = 3  # and as many more for each proof before
    cheap_proof_runs: int = 70
    cheap_end_runs: int = 45  # for each proof so far, that one may yet need without a pause
    cheap_end_share: float = 0.4  # of the runs that are left, if that is less
    pausing_share: float = 0.5  # of the budget, after which a last chance is taken
    proof_share: float = 0.1  # of the runs so far, which is always cheap
    proof_margin: float = 2.5  # times its expected runs, which a proof may take
    last_call_every: int = 16  # runs between looks at whether it is now or never
    last_call_odds: float = 0.7  # that the best candidate is above the threshold
    late_share: float = 0.75  # of the budget
    recorded_runs: int = 2

    # When the search has nothing else to try
    exhausted_after: int = 300  # runs, and half of all so far, that ended in no new state
    most_endings: int = 2000  # with more states than this, there is always something else
    longest_last_proof: int = 20_000
    last_proof_hopeless: float = 0.01

    # Shrinking, and finding the actions that are needed
    longest_plain_plan: int = 40  # moves; a longer one is straightened first, and stored as holds
    shrinking_steps: int = 3000  # that any hit may have, which is all that a short one takes
    shrinking_runs: int = 30  # and a long one: about as many as its proof
    shrinking_share: float = 0.3  # of the steps that are left, for one hit among several
    retracing_share: float = 0.7  # of a hit's own, so that cuts get some if no new way is found
    runs_a_restart: int = 4  # of the shrinking runs, where each needs a new process
    measuring_steps: int = 3000  # for its rate on other seeds
    measuring_share: float = 0.05  # of the steps that are left, if that is less
    recorded_steps: int = 40  # a longer plan is recorded only once it has shrunk
    least_rounds: int = 3  # of a loop, for it to be kept in that shape
    longest_plain_loop: int = 14  # moves; a shorter loop may lose its shape to get shorter still
    pairs_up_to: int = 14  # moves; there are too many pairs in longer plans
    substitutes: int = 4  # other actions that must all do, for an action not to matter
    steady_cause_share: float = 0.75  # of the hits of one plan; under it, last words are chatter

    # Leeway
    runs_a_value: int = 12
    reaction_seconds: float = 0.25
    first_stride: float = 1 / 64  # of a range
    halvings: int = 4
    leeway_digits: int = 3
    most_choices: int = 12

    # Hangs
    kept_passes: int = 100  # recent runs that did not hang, which narrow a guess at what does


SETTINGS = TriageSettings()
