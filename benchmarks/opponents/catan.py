"""Catanatron for two, against its weighted random bot, which also places both first villages."""

from itertools import permutations

from catanatron import Color, Game
from catanatron.game import is_valid_action
from catanatron.models.enums import RESOURCES, Action, ActionType
from catanatron.players.weighted_random import WeightedRandomPlayer
from catanatron.state_functions import get_player_freqdeck, player_key

ME, FOE = Color.RED, Color.BLUE
MOST_TURNS = 1000


def cards(resource, count):
    return tuple(count * (each == resource) for each in RESOURCES)


OFFERS = {
    f"OFFER_{mine}_FOR_{count}_{theirs}": cards(mine, 1) + cards(theirs, count)
    for mine, theirs in permutations(RESOURCES, 2)
    for count in (1, 2)
}


class Catan:
    def reset(self, seed, setup):
        self.game = Game([WeightedRandomPlayer(ME), WeightedRandomPlayer(FOE)], seed=seed)
        while self.game.state.is_initial_build_phase:
            self.game.play_tick()
        return self.at_own_turn()

    def legal(self):
        return sorted(self.moves)

    def step(self, action, args):
        self.game.execute(self.moves[action])
        return self.at_own_turn()

    @property
    def done(self):
        return bool(self.game.winning_color()) or self.game.state.num_turns >= MOST_TURNS

    def at_own_turn(self):
        """Lets the bot play until the player is to move, and returns the state."""
        state = self.game.state
        while not self.done and state.current_color() != ME:
            self.game.play_tick()
        mine, theirs = (get_player_freqdeck(state, color) for color in (ME, FOE))
        self.moves = self.open_moves(mine)
        points = [f"{player_key(state, color)}_ACTUAL_VICTORY_POINTS" for color in (ME, FOE)]
        return {
            "me": dict(zip(RESOURCES, mine, strict=True)),
            "foe": dict(zip(RESOURCES, theirs, strict=True)),
            "cards": sum(mine),
            "foe_cards": sum(theirs),
            "lowest": min(mine),
            "vp": state.player_state[points[0]],
            "foe_vp": state.player_state[points[1]],
            "won": self.game.winning_color() == ME,
            "turn": state.num_turns,
            "prompt": state.current_prompt.name,
        }

    def open_moves(self, hand):
        """Names the first move of each kind on the board, and each offer of a card in the hand."""
        moves = {}
        for action in self.game.playable_actions:
            name = action.action_type.name
            if action.action_type == ActionType.MARITIME_TRADE:
                name += f"_{action.value[0]}_{action.value[-1]}"
            moves.setdefault(name, action)
        for name, trade in OFFERS.items():
            action = Action(ME, ActionType.OFFER_TRADE, trade)
            if is_valid_action([], self.game.state, action) and hand[trade.index(1)]:
                moves[name] = action
        return moves
