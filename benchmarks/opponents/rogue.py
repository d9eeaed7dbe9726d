"""The tcod tutorial's roguelike, in the folder that ROGUELIKE names, with a step towards things."""

import importlib
import os
import random
import sys
import warnings

UPGRADES = {
    "UP_HP": "increase_max_hp",
    "UP_POWER": "increase_power",
    "UP_DEFENSE": "increase_defense",
}
FAR = 99

warnings.simplefilter("ignore")
sys.path.insert(0, os.environ["ROGUELIKE"])
os.chdir(os.environ["ROGUELIKE"])  # where it looks for its pictures
setup_game, actions, handlers = map(
    importlib.import_module, ("setup_game", "actions", "input_handlers")
)


class Rogue:
    def reset(self, seed, setup):
        random.seed(seed)
        self.engine, self.turn = setup_game.new_game(), 0
        return self.state()

    @property
    def player(self):
        return self.engine.player

    @property
    def done(self):
        return not self.player.is_alive

    def legal(self):
        is_due = self.player.level.requires_level_up
        return list(UPGRADES) if is_due else ["HUNT", "LOOT", "DIVE", "POTION", "WAIT"]

    def step(self, action, args):
        self.turn += 1
        if action in UPGRADES:
            getattr(self.player.level, UPGRADES[action])()
        else:
            handlers.EventHandler(self.engine).handle_action(self.command_for(action))
        return self.state()

    def command_for(self, action):
        player, level = self.player, self.engine.game_map
        here, items = (player.x, player.y), [(item.x, item.y) for item in level.items]
        if action == "POTION":
            return next((actions.ItemAction(player, each) for each in self.potions()), None)
        if action == "LOOT" and here in items:
            return actions.PickupAction(player)
        if action == "DIVE" and here == level.downstairs_location:
            return actions.TakeStairsAction(player)
        targets = {"HUNT": self.foes(), "LOOT": items, "DIVE": [level.downstairs_location]}
        return self.towards(targets.get(action, []))

    def towards(self, targets):
        player = self.player
        spot = here = player.x, player.y
        if targets:
            spot = min(targets, key=lambda each: (self.distance(each), each))
        if self.distance(spot) > 1:
            spot = (player.ai.get_path_to(*spot) or [here])[0]
        if spot == here:
            return actions.WaitAction(player)
        return actions.BumpAction(player, spot[0] - player.x, spot[1] - player.y)

    def distance(self, spot):
        return int(max(abs(spot[0] - self.player.x), abs(spot[1] - self.player.y)))

    def foes(self):
        return [(each.x, each.y) for each in self.engine.game_map.actors if each is not self.player]

    def potions(self):
        return [item for item in self.player.inventory.items if "Potion" in item.name]

    def state(self):
        player, foes = self.player, self.foes()
        return {
            "x": int(player.x),
            "y": int(player.y),
            "floor": self.engine.game_world.current_floor,
            **{
                name: getattr(player.fighter, name) for name in ("hp", "max_hp", "power", "defense")
            },
            "level": player.level.current_level,
            "xp": player.level.current_xp,
            "potions": len(self.potions()),
            "foes": len(foes),
            "nearest_foe": min(map(self.distance, foes), default=FAR),
            "items": len(list(self.engine.game_map.items)),
            "turn": self.turn,
        }
