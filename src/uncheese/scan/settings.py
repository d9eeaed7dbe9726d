"""The tuning numbers of a scan."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ScanSettings:
    """One set serves every game. A share is of the steps so far, unless it says otherwise."""

    first_steps: int = 600  # of exploring, before any other search begins

    # Pushing against edges
    edge_share: tuple[float, float] = (5, 10)  # beside a hunt's emitters; the second is for tiles
    edge_without_bounds: float = 0.3  # of that
    edge_moves: int = 14
    edge_actions: tuple[int, ...] = (1, 2, 3, 6)  # that are mixed with the push
    edges_a_round: int = 60
    gap_growth: float = 1.3  # of the steps, between two tries at joining the same two gaps

    # The graph of states
    most_numbers: int = 4_000_000  # in the rows that it keeps
    most_rows: int = 100_000
    graph_growth: float = 1.12  # of the steps, before it is worked out again
    graph_rest: int = 200  # steps

    # The grid for ways out
    slow_rate: float = 0.3  # changes a move, under which a field is always kept
    most_added_fields: int = 8

    # Choosing the states that may be soft-locks
    suspect_share: tuple[float, float] = (0.05, 0.24)  # to begin one; the second with a finish
    most_share: tuple[float, float] = (0.15, 0.32)  # of the whole budget, which none goes past
    tries_a_feature: int = 3
    remembered_states: int = 2000
    suspects: int = 12  # from one graph
    most_feature_columns: int = 48
    feature_weights: tuple[float, float] = (0.3, 0.1)  # of a whole stage and of a whole cell
    small_place: tuple[float, int] = (0.2, 30)  # at most this share of the places, and this many
    most_leads: int = 3
    other_ways: int = 10  # from the archive, that shrinking tries
    shrinking_steps: int = 1500

    # Looking for a way out
    quick_steps: int = 200  # the least for a first look
    quick_ratio: float = 3  # times the usual steps of a look that finds one
    longest_look: int = 600  # steps, or that ratio times the longest that found one
    thorough_steps: tuple[int, int] = (2000, 1000)  # the least for a claim, and if it is exhaustive
    tries_an_action: int = 3  # steps for each action in each cell, for one that is not
    doubted_steps: int = 8000  # the least where the graph says that there is a way
    dry_ratio: float = 3  # times the steps after which it last saw a new place or value
    stray_cells: tuple[float, int] = (0.06, 6)  # at most this share of the cells, and this many
    open_steps: int = 4000  # the least for a claim while new states still turn up
    open_ratio: float = 10  # times the steps that finishing took from one move earlier
    counter_values: int = 12  # of a field, after which another is no news
    runs_a_width: int = 40  # for each further run side by side
    most_width: int = 8
    patience_a_move: int = 2  # of the way there, which each run replays if there are no snapshots
    first_holds: int = 10  # actions that are each held from its start, under physics
    hold_patience: int = 4
    following_share: float = 0.25  # for known ways to finish
    short_wait: int = 60  # steps that the game must go on for, at a first look
    long_wait: tuple[int, float] = (1000, 30)  # steps and seconds, for a claim
    waits: int = 8  # ways of waiting that may all end the game
    driving_rounds: int = 16  # that show whether a field goes on changing, even at an uneven pace
    longest_hold: int = 100  # in a random walk

    # Loops
    loop_share: float = 0.22
    most_loop_share: float = 0.6  # of the whole budget, for proving and shrinking
    longest_round: int = 96  # moves, that a run is searched for
    longest_short_round: int = 12  # in a run that was played for another reason
    stretches_a_run: int = 20
    most_waiting: int = 60
    screening_rounds: int = 4
    proof_rounds: tuple[int, int] = (60, 300)  # the least and the most
    proof_steps: int = 1500
    longest_proof: int = 8000  # steps that a proof may take on any budget
    rounds_to_the_end: int = 8  # that are enough if the game then ends, or the gain is capped
    finite_tries: int = 3  # of loops with the same trades, whose gain runs out
    other_seeds: int = 6  # half of which must bear it out
    other_rounds: int = 12
    most_trades: int = 500  # distinct effects that the integer program is given
    most_trade_moves: int = 60
    most_trade_nodes: int = 200
    trade_starts: int = 150
    most_tours: int = 10
    trade_growth: float = 1.03  # of the steps, between two integer programs
    rollout_moves: int = 40

    # Routes
    route_share: float = 0.15
    most_routes: int = 3
    most_route_tries: int = 8  # that are shrunk, for one destination
    route_growth: float = 1.15  # of the steps, between two tries at another route
    far_bins: float = 1.5  # from another route, for a point to be apart from it
    far_share: float = 0.3  # of a route's points, for it to be another
    detour_cost: float = 8  # of a move that another route has


SETTINGS = ScanSettings()
