"""The tuning numbers of a hunt's search and of its default method."""

from dataclasses import dataclass
from typing import NamedTuple


class RaceShares(NamedTuple):
    """The share of a hunt's steps that a race gets."""

    first: float
    first_runs: int  # after which that has halved
    least: float
    on_a_stall: float  # more, when the sequences have long come no nearer
    most: float  # when it is well ahead of the sequences
    power: float  # of how it compares with them
    stale_runs: int  # without progress, which halve what it has earned


@dataclass(frozen=True)
class HuntSettings:
    """One set serves every game. Odds are the chance of a choice each time that it comes up."""

    # The beginning and the end of a hunt, by any method
    start_runs: int = 30  # to measure inputs that it is given
    start_steps: int = 6000  # that those may take in a hunt for a bug, which needs no rate
    look_every: int = 16  # runs between looks at whether the end is near
    runs_after_nearest: int = 60  # that are left when the nearest run is recorded
    most_left_over: float = 0.15  # of the budget, for leeway and leads
    leads: int = 3
    share_at_the_limit: float = 0.02  # of the cells, above which the length is said to be short
    lead_runs: int = 30

    # Coverage
    coverage_batch: int = 200  # runs
    most_mapped_bins: tuple[int, int] = (128, 64)  # along an axis of whole numbers, and of others
    most_mapped_rooms: int = 32
    most_listed_values: tuple[int, int] = (12, 40)  # of a field; the second is for strings
    most_kept_texts: int = 10_000
    idle_uses: int = 20  # of an action, before it is said to do nothing
    most_counted_actions: int = 1000
    noise_rate: float = 0.3  # changes a move, above which a field may be noise
    noise_gap: float = 0.12  # between one action's rate and that of all, for it to have a say
    growth_points: int = 40
    late_share: float = 0.25  # of the steps
    settled_share: float = 0.02  # of the places, that may be new in those if the search has settled

    # The steps for each further run that explores side by side; the second is under a time limit
    steps_a_width: tuple[int, int] = (1500, 200)

    # Emitters' shares of the steps, before what they find is counted
    untried_share: tuple[float, float] = (0.2, 60)  # the second is for tiles or turns
    wandering_share: tuple[float, float] = (2, 0.4)  # for each of two rankings
    untried_under_luck: float = 0.03  # of that share, where a route must work on other seeds too
    wandering_under_luck: float = 0.25
    button_share: tuple[float, float] = (30, 0.4)  # where they combine; the second is for tiles
    hint_share: float = 1
    record_share: tuple[float, float] = (0.1, 4)  # the second is for a bug in short replays
    short_length: int = 30
    hold_share: float = 0.1
    script_share: tuple[float, float] = (4, 0.15)  # for an exploit, and for a bug
    random_share: tuple[float, float] = (1, 0.05)  # the second is for a bug with no values to vary
    least_merit: float = 0.3  # beside its news for each step, as a share of the usual
    merit_power: float = 1.0
    doubted_steps: int = 100  # at the usual merit, that are added to an emitter's record
    remembered_runs: int = 100
    steps_a_run: int = 10  # that asking for a run costs, once a hunt is long
    long_hunt_steps: int = 15_000

    # Scripts
    hint_odds: float = 0.4  # of preferring cells by the hint
    nudge_odds: float = 0.4  # of changing an elite's values
    effect_odds: float = 0.25  # of going on with moves that once caused a rare change
    loop_odds: float = 0.2  # of repeating the last moves to the end
    scripted_record_odds: float = 0.4
    leave_start_odds: float = 0.3  # of not returning to the user's inputs after leaving them
    runs_to_outgrow_starts: int = 1000  # by then those get a third of the runs, not half
    at_end_odds: float = 0.4  # of an argument at an end of its range, as a stick mostly is
    most_illegal: float = 0.25  # share of named moves, above which indexes take over
    longest_chunk: int = 8  # of moves that are looped, shifted or regrown
    first_run_moves: int = 20  # before there is a grid
    least_first_runs: int = 6
    first_horizon: int = 60  # in moves
    steps_a_horizon: int = 200  # that are spent for each further move
    longest_horizon: int = 10_000

    # Explorers
    patience: float = 1.5  # beyond two moves, on average, at first
    steps_a_patience: int = 40_000  # that are spent for each further such share
    idle_steps_a_patience: int = 200  # with no news, for each further such share
    most_patience: int = 12  # such shares
    patience_a_replayed_move: float = 0.5
    repeat_odds: tuple[float, ...] = (0.6, 0.85, 0.9)
    steering_odds: tuple[float, ...] = (0.07, 0.15, 0.25)  # of a change in a group of buttons
    tapping_odds: tuple[float, ...] = (0.1, 0.35, 0.5, 0.5, 0.6)  # and of one that stands alone
    button_patience: int = 2  # more
    by_place_odds: float = 0.8  # of such an explorer setting out with little regard to the stage
    footing: float = 4  # what standing on the ground adds to the logarithm of a cell's score
    hold_patience: int = 4
    most_first_holds: int = 40  # actions that are each held from the reset
    retry_odds: float = 0.1  # of letting a cell be chosen whose actions have all been tried
    undos: int = 8
    stop_odds: float = 0.7  # of one that takes moves back, at each new cell
    second_move_odds: float = 0.15  # of its trying a move after one that was blocked
    short_runs_until: int = 40_000  # steps; later, asking for runs must not outweigh playing them
    steps_a_least_step: int = 600  # that are spent for each further step that a run must have
    most_least_steps: int = 100
    longest_stay: int = 100  # in moves, beyond its patience and its replay
    styles_a_run: int = 4  # ways to play an action that has arguments or holds
    short_hold_odds: float = 0.9  # of a scan's explorer taking the shortest of each range
    cells_a_stage: int = 10  # what a new stage is worth, in an action's payoff
    payoff_power: float = 0.6
    most_weighed_actions: int = 200
    steps_a_crash: int = 50  # what a fault costs, in an action's payoff
    steps_a_hang: int = 2000

    # Seeds and snapshots
    new_seed_share: tuple[float, float] = (0.05, 0.75)  # of the steps; more if routes must be sure
    tour_share: float = 0.9  # of the steps, in a game with offers
    tour_patience: float = 3  # times the steps by which the last new kind of thing had turned up
    first_tour: int = 150  # moves
    longest_tour: int = 1500
    least_stay: int = 60  # steps after a reset, which in a game with screens costs as much
    offer_odds: tuple[float, ...] = (0.003, 0.02, 0.1, 0.3)  # of a tour, outside menus
    fresh_share: float = 0.15  # of the steps, for short runs on new seeds, if there is no length
    most_new_seed_share: float = 0.85  # once the kept seed shows nothing new
    steps_to_go_stale: int = 5000
    tolerated_faults: int = 6  # on the kept seed, beyond one for each run with none
    save_every: int = 16  # moves of a replay
    save_every_in_a_script: int = 4
    snapshot_bytes: int = 2**26
    least_snapshot_bytes: int = 2**12  # that each counts for
    first_check_steps: int = 500
    check_share: float = 0.03  # of the steps, for replays that check snapshots
    most_replayed_share: float = 0.15  # of the steps, for replays of one kind of hit
    most_false_replays: float = 0.3  # as a share of all

    # Cells
    small_state: int = 16  # fields that the player has a say in
    slow_in_small_state: float = 0.06  # changes a move, under which a field is part of the stage
    slow_in_large_state: float = 0.02
    seldom_rate: float = 0.01  # changes a move, under which a field of the stage counts in full
    rare_rate: float = 0.003  # and under which a new value of it is taken for progress
    most_stage_fields: int = 32  # that count in a cell's rank
    most_details: int = 8  # with more, none is kept
    most_smooth_fields: int = 5  # the position's two, and gauges
    gauge_smoothness: float = 2.0  # the spread of its values, in usual changes
    strides_a_bin: float = 2.0  # of the position
    bins_an_area: int = 4
    gauge_bins: int = 6
    detail_bins: int = 3
    hint_bins: int = 12
    most_exact_reals: int = 24  # values of a slow field with fractions; with more it is binned
    exact_up_to: int = 8  # values of a whole-numbered field that each get a bin
    bin_growth: float = 1.4  # when the archive is full, and the other way when it has run dry
    finest_bins: float = 0.1
    dry_share: float = 0.01  # new cells a step
    sampled_rows: int = 1000
    compared_depths: int = 1024
    studied_runs: int = 400  # after which ever fewer are studied, down to one in sixteen
    first_fit_moves: int = 120
    first_fit_runs: int = 24
    refit_growth: float = 1.3  # of the steps
    rest_a_cell: float = 0.2  # steps between two refits

    # Archive
    most_cells: int = 30_000
    most_numbers: int = 5_000_000  # in the rows of all its elites
    known_cells: int = 4000  # that an explorer is told of
    unlisted_actions: int = 64  # that a game is taken to have if it lists none, to rank its cells
    pool: int = 100  # of the newest cells, of the best, and at random, from which one is chosen
    choice_noise: float = 0.3
    choices_a_batch: int = 1500  # that are made for each further cell that one look gives
    largest_batch: int = 8
    early_cells: int = 50  # a stage that is first seen among these does not count as late
    near_moves: int = 10  # from a stage's entry, that halve a cell's score where that counts
    cost_of_a_change: int = 1  # from one move to another, in moves
    cost_of_risk: float = 75  # in moves, for each factor of e in the chance to arrive
    stalled_starts: int = 1  # from an elite, after which later arrivals are kept too
    moves_a_delay: int = 6
    most_delays: int = 8
    much_shorter: tuple[float, float] = (0.85, 0.5)  # a way in; the second is for tiles or turns
    effort_kept: float = 0.3  # in a stage that gets a much shorter way in
    exhausted_weight: float = 0.03  # of a cell in which every action has been tried
    arrival_prior_runs: int = 2  # that the guess at an elite's arrival rate is worth
    doomed_steps: int = 6  # before a death, in which a state is taken to be past saving
    deadly_start: int = 12  # steps, within which a death counts against where a run began
    doomed_share: float = 0.8  # of its starts
    survival_power: float = 5  # of the share of its starts that lived, in a cell's score
    doomed_news: float = 0.3  # what such a cell is worth beside another

    # Near misses
    near_miss_share: float = 14
    kept_misses: int = 5  # for each setup
    most_setups: int = 24
    tries_a_miss: int = 40

    # Straightening a long route
    straightening_steps: int = 8000  # that it may take, and as many more as these runs of the route
    straightening_runs: int = 50
    spare_runs: int = 4  # that it leaves of the budget
    surveyed_snapshots: int = 200
    moves_to_stray: int = 5  # after an edit, before a try is compared with the route
    most_guesses: int = 8  # that are played out together
    most_failed_cuts: int = 4  # in a row, after which a pass keeps the route's timing
    stand_ins: int = 6  # single moves that are tried in place of a hold
    archive_tries: int = 3

    # Dynamics
    most_states: int = 100_000  # in the table of transitions
    most_states_searched: int = 1000  # for the surest way between two
    repeat_chance: float = 0.96  # that a move seen once does the same again
    move_cost: float = 0.02  # in that search, beside the log of its chance
    effect_window: int = 4  # moves before a change that may have caused it
    kept_causes: int = 16  # for each change
    effect_draws: int = 6  # at most, of which the one with most kinds of move is taken
    effects_a_run: int = 6

    # Sharing the steps among sequences, loops and policies
    loop_shares = RaceShares(0.15, 30, 0.04, 0, 0.6, 4, 60)
    policy_shares = (
        RaceShares(0.3, 15, 0.03, 0.05, 0.5, 6, 60),
        RaceShares(0.7, 30, 0.08, 0.4, 0.85, 3, 500),  # once luck has been seen to matter
    )
    loops_for_a_bug: float = 0.02
    least_sequence_share: float = 0.1
    shortest_reactive_length: int = 2
    reactive_length: int = 50  # under which policies earn less, down to this share
    least_need: float = 0.35
    compared_runs: int = 100  # of sequences, the latest
    compared_starts: int = 30
    bar_quantile: float = 0.85  # of their misses, that a race is compared with
    kept_scripts: int = 8
    idle_steps: int = 20  # that a search is charged for having nothing to try

    # Races
    best_miss: float = 0.7  # the score of the nearest miss; a success has 1
    quickest_win: float = 0.3  # more, for a success that takes no time
    first_runs: int = 5  # that a new plan may play in a row
    runs_a_first_run: int = 25  # of the race, for each of those beyond one
    runs_a_width: int = 100  # of the race, for each further plan that plays side by side
    raced_runs: int = 40  # the latest, by which a plan is ranked
    kept_traces: int = 4
    first_spread: float = 0.1
    optimism: float = 0.8  # standard errors that are added to a new plan's mean
    least_lead: float = 0.3  # over its parent, in spreads
    leaders: int = 3
    test_odds: float = 0.5
    children_a_test: int = 5
    sure_tests: int = 15  # of a plan that may be reliable, after which it gets ever fewer
    first_doubt: float = 0.3  # the share of a plan's first score that is put down to luck
    bold_odds: float = 0.25  # of drawing a parent by its best run, and not by its mean
    bold_plainness: float = 4  # the power of its factor for many parts, there
    rank_power: float = 1.3
    stale_children: int = 40  # that halve a plan's odds of having more
    cost_of_a_part: float = 0.03  # of a plan, as a share of its score
    record_decay: float = 0.002  # for each plan that is ranked
    alike_entrants: int = 3  # with one set of actions
    most_entrants: int = 20

    # Policies
    most_rules: int = 5
    most_tests: int = 2  # in one condition
    first_policies: int = 16  # among which ever fewer are new, and ever more are children
    new_policy_odds: float = 0.2
    lost_odds: float = 0.5  # more, while no policy comes near
    draws_a_policy: int = 8
    draws: tuple[int, int] = (4, 40)  # the fewest and the most, for one policy that is played
    steps_a_draw: int = 6  # in a run
    first_draws: int = 30
    longest_shortlist: int = 200
    remembered_policies: int = 200
    suspects: int = 3
    screened_runs: int = 2  # of a parent, beside the one that its child must play otherwise in
    policy_patience: int = 6  # the fewest turns
    patience_in_a_large_state: int = 4  # times as many
    counter_weight: float = 0.2  # of a field that only counts on, beside another
    logged_runs: int = 300  # of each kind
    sampled_turns: int = 4000
    study_growth: float = 1.3  # of the logged steps
    steps_a_study: int = 150  # that policies play, at least
    most_texts: int = 24  # of one field
    most_studied_moves: int = 40
    most_studied_tests: int = 1500
    studied_pairs: int = 200
    studied_changes: int = 10  # fields whose changes advice is sought for
    few_values: int = 8
    levels_a_field: int = 20
    cut_reach: float = 0.06  # the share of the values by which a number may move to be rounder
    least_edge: float = 2.0  # standard errors
    clear_edge: float = 4.0  # beyond those
    advice_a_target: int = 5
    change_weight: float = 0.3  # of advice that only changes a field
    namesake_weight: float = 3  # of a partner whose name ends alike, as in hero.x and foe.x
    push_noise: float = 0.3
    advice_odds: float = 0.35
    control_odds: float = 0.4
    swing_odds: float = 0.4  # of pushing a field further the way that it leans
    zero_odds: float = 0.6  # as the number to compare with
    last_odds: float = 0.25
    change_odds: float = 0.12
    pair_odds: float = 0.3
    other_default_odds: float = 0.3
    new_values_odds: float = 0.2
    lead_in_odds: float = 0.25
    more_rules_odds: float = 0.6  # in a new policy, once the race is long
    least_lift: float = 3  # times as often, that a move has an effect once another has been played
    enabler_odds: tuple[float, float] = (0.5, 0.2)  # of playing that other in turns, or at first
    fitting_move_odds: float = 0.6  # of a move that has paid where its rule holds
    least_promise: float = 0.1  # of a policy whose moves have never come nearer
    steering_promise: float = 0.5  # that both moves of a policy need, for them to be swapped
    bad_score: float = 0.5  # of the leader's, under which they are
    mirrored_runs: int = 60  # of the race, after which they no longer are
    pruning_odds: float = 0.5  # of dropping a parent's rules that did not fire in its runs
    rescue_draws: int = 12

    # Climbs in a simulator
    simulated_fields: int = 10
    alike_turns: int = 8  # of which a simulated move takes one
    simulated_runs: int = 128
    simulated_turns: int = 100
    steps_a_climb: int = 150  # that policies play
    climbs_a_study: int = 10
    distrust_growth: float = 1.5  # after each that does not take the lead
    most_distrust: float = 8
    climb_from_entrant_odds: float = 0.5
    climb_width: int = 20  # changes that are tried at once
    longest_climb: int = 15
    climb_patience: int = 2

    # Loops
    longest_cycle: int = 12  # in moves
    longest_lead_in: int = 200  # moves of a run in which cycles are sought
    most_cycle_fields: int = 32  # a state with more never comes back to where it was
    most_cycle_changes: int = 3
    cycles_a_run: int = 6
    most_waiting_cycles: int = 40
    most_remembered_cycles: int = 20_000
    loop_mutation_odds: float = 0.4
    stale_loop_runs: int = 100
    shortest_miss: int = 4  # in moves
    miss_share: float = 0.15  # of the steps, for shrinking near misses
    kept_gain: float = 0.8  # of a near miss, as it shrinks
    repeats_a_miss: int = 4
    most_traded_fields: int = 100
    most_traded_moves: int = 200
    longest_trade: int = 30  # in moves
    trade_growth: tuple[float, float] = (1.5, 1.1)  # of the steps; the second is with news
    least_trade_gain: float = 0.02  # of the most that one move gains
    trade_slack: float = 0.05
    most_trade_nodes: int = 200
    gainful_rounds: int = 3
    gainful_runs: int = 4
    steady_share: float = 0.8  # of the rounds, in which a field must change the same way
    shown_changes: int = 4

    # Robustification
    most_robustifying_share: float = 0.85  # of the runs
    most_lineages: int = 16
    most_members: int = 10  # of one lineage
    member_prior_runs: int = 3  # that the guess at a member's rate is worth
    stale_after_runs: int = 300  # without progress, which halve a lineage's weight
    stuck_after_runs: int = 800  # without progress in any, which halve the share of them all
    least_progress: float = 0.03  # in its best rate
    most_rematches: int = 3  # of its parent's lost seeds that a child must win
    gain_a_rematch: float = 0.25  # of the gap to certainty, guessed for each one won
    challenge_odds: float = 0.4  # of testing the best member of all
    least_challenger_chance: float = 0.4  # that it is clearly over the threshold
    targeted_odds: float = 0.6  # of mutating where a loss parted from a win


SETTINGS = HuntSettings()
