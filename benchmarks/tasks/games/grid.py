"""MiniGrid levels, each on one layout."""

import pickle

import gymnasium


class Level:
    actions = ["left", "right", "forward", "pickup", "drop", "toggle"]
    name = ""

    def __init__(self):
        self.env = gymnasium.make(f"minigrid:{self.name}", max_steps=10**9).unwrapped
        self.env.reset(seed=1)
        self.env.gen_obs = lambda: None  # nothing reads the agent's view, and it is slow
        tiles = self.env.grid.grid
        self.walls = [tile if tile and tile.type == "wall" else None for tile in tiles]
        self.start = self.save()

    def reset(self, seed, setup):
        self.load(self.start)
        return self.state(won=False)

    def step(self, action, args):
        _, reward, self.done, *_ = self.env.step(self.actions.index(action))
        return self.state(won=bool(reward))

    def state(self, won):
        (x, y), held = map(int, self.env.agent_pos), self.env.carrying
        return {
            "x": x,
            "y": y,
            "facing": int(self.env.agent_dir),
            "holds": f"{held.color} {held.type}" if held else "",
            "open": sum(door.is_open for door in self.doors),
            "locked": sum(door.is_locked for door in self.doors),
            "won": won,
        }

    def save(self):
        env = self.env
        things = {at: tile for at, tile in enumerate(env.grid.grid) if tile and not self.walls[at]}
        # The level knows its prize by identity, so that goes into the same pickle.
        prize = getattr(env, "obj", None)
        return pickle.dumps((things, env.carrying, prize, env.agent_pos, env.agent_dir))

    def load(self, snapshot):
        env, self.done = self.env, False
        things, env.carrying, env.obj, env.agent_pos, env.agent_dir = pickle.loads(snapshot)
        env.grid.grid = [things.get(at, wall) for at, wall in enumerate(self.walls)]
        self.doors = [thing for thing in things.values() if thing.type == "door"]


class MultiRoom(Level):
    name = "MiniGrid-MultiRoom-N6-v0"


class KeyCorridor(Level):
    name = "MiniGrid-KeyCorridorS6R3-v0"


class DoorKey(Level):
    name = "MiniGrid-DoorKey-16x16-v0"


class LockedRoom(Level):
    name = "MiniGrid-LockedRoom-v0"
