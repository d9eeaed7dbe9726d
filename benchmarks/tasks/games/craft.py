"""Crafter, on one world."""

import pickle
from collections import defaultdict

import crafter

SHOWN = (
    *("health", "food", "drink", "energy", "wood", "stone", "coal", "iron", "diamond"),
    *("wood_pickaxe", "stone_pickaxe", "iron_pickaxe"),
)


class OrderedSet(dict):
    """Takes the place of Crafter's sets of creatures, whose order follows their addresses."""

    add, remove = dict.setdefault, dict.pop


class Crafter:
    actions = list(crafter.constants.actions)

    def __init__(self):
        self.env = crafter.Env(seed=1)
        self.env._obs = self.env._sem_view = lambda: None  # drawing uses the game's generator
        self.env.reset()
        world = self.env._world
        world._chunks = defaultdict(OrderedSet)
        for creature in world.objects:
            world._chunks[world.chunk_key(creature.pos)].add(creature)
        self.start = self.save()  # since making a world takes seconds

    def reset(self, seed, setup):
        self.load(self.start)
        return self.state()

    def step(self, action, args):
        _, _, self.done, _ = self.env.step(self.actions.index(action))
        return self.state()

    def state(self):
        player = self.env._player
        (x, y), feats = player.pos.tolist(), player.achievements
        built = {"tables": feats["place_table"], "furnaces": feats["place_furnace"]}
        return {"x": x, "y": y, **built, **{name: player.inventory[name] for name in SHOWN}}

    def save(self):
        return pickle.dumps((self.env._world, self.env._player, self.env._step))

    def load(self, snapshot):
        self.env._world, self.env._player, self.env._step = pickle.loads(snapshot)
        self.done = False
