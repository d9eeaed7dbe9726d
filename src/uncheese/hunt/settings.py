"""The tuning numbers of a hunt's search and of its default method."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HuntSettings:
    """One set serves every game. Odds are the chance of a choice each time that it comes up."""

    # The beginning and the end of a hunt, by any method
    start_runs: int = 30  # to measure inputs that it is given
    look_every: int = 16  # runs between looks at whether the end is near
    most_left_over: float = 0.15  # of the budget, for leeway and leads
    leads: int = 3
    lead_runs: int = 30

    # Emitters
    cycle_odds: float = 0.12  # of repeating a cycle that gained something
    random_odds: float = 0.1  # of playing at random from the reset
    hint_odds: float = 0.35  # of preferring cells by the hint
    outward_odds: float = 0.25  # of preferring cells at one end of a field
    nudge_odds: float = 0.3  # of changing an elite's values
    effect_odds: float = 0.2  # of going on with moves that once caused a rare change
    loop_odds: float = 0.12  # of repeating the last moves to the end
    kept_seed_odds: float = 0.3  # of keeping an elite's seed, in a hunt for a bug
    leave_start_odds: float = 0.3  # of not returning to the user's inputs after leaving them
    runs_to_outgrow_starts: int = (
        1000  # by then the user's inputs get a third of the runs, not half
    )
    at_end_odds: float = 0.4  # of an argument at an end of its range, as a stick mostly is
    most_illegal: float = 0.25  # share of named moves, above which indexes take over
    longest_chunk: int = 8  # of moves that are looped, shifted or regrown

    # Cells
    least_worth: float = 0.25  # of a field, as a share of the best field's
    joint_fields: int = 6  # in the one grid over several fields
    most_pairs: int = 8  # grids over two fields
    most_singles: int = 16  # grids over one field
    fine_bins: int = 48  # in a grid over one field
    coarse_bins: int = 8  # for each field of the joint grid
    exact_up_to: int = 40  # values of a whole-numbered field that each get a bin

    # Archive
    most_cells: int = 20_000  # in each grid
    tournament_size: int = 24  # cells drawn, of which one is returned to
    move_discount: float = 0.98  # a route one move longer must be this much surer
    arrival_prior_runs: int = 2  # that the guess at an elite's arrival rate is worth
    runs_before_first_fit: int = 12
    kept_traces: int = 200  # the latest, from which grids are fitted

    # Dynamics
    most_states: int = 100_000  # in the table of transitions
    most_states_searched: int = 3000  # for the surest way between two
    repeat_chance: float = 0.96  # that a move seen once does the same again
    move_cost: float = 0.02  # in that search, beside the log of its chance
    effect_window: int = 4  # moves before a change that may have caused it
    kept_causes: int = 16  # for each change
    effects_a_run: int = 6
    longest_cycle: int = 12  # in moves
    most_cycle_fields: int = 32  # a state with more never comes back to where it was
    most_waiting_cycles: int = 40
    most_remembered_cycles: int = 20_000

    # Robustification
    most_robustifying_share: float = 0.85  # of the runs
    most_lineages: int = 16
    most_members: int = 10  # of one lineage
    member_prior_runs: int = 3  # that the guess at a member's rate is worth
    stale_after_runs: int = 300  # without progress, which halve a lineage's weight
    least_progress: float = 0.03  # in its best rate
    most_rematches: int = 3  # of its parent's lost seeds that a child must win
    gain_a_rematch: float = 0.25  # of the gap to certainty, guessed for each one won
    challenge_odds: float = 0.4  # of testing the best member of all
    least_challenger_chance: float = 0.4  # that it is clearly over the threshold
    targeted_odds: float = 0.6  # of mutating where a loss parted from a win


SETTINGS = HuntSettings()
