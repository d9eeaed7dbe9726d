"""A menu game with an item dupe: pack the gem, spend it, go out and come home, and it is back.

The shortest loop is TAB_PACK, PACK_GEM, TAB_FORGE, UPGRADE, TAB_PACK, SET_OUT, STEP_OUT, STEP_HOME
(PACK_FOOD once before the first SET_OUT). Each round gives armour +1 for nothing.
"""


class Game:
    def reset(self, seed, setup):
        self.tab, self.away, self.clock = "HOME", 0, 0
        self.own = {"gem": 1, "armour": 0, "food": 10, "wood": 500}
        self.bag = {"gem": 0, "food": 0}
        self.made = [0] * setup.get("crafts", 10)
        self.jobs = [0] * setup.get("jobs", 4)
        return self.state()

    def legal(self):
        if self.tab == "OUT":
            return ["WAIT", "STEP_OUT"] + ["STEP_HOME"] * (self.away > 0)
        names = ["WAIT"] + [f"TAB_{t}" for t in ("HOME", "TOWN", "PACK", "FORGE") if t != self.tab]
        if self.tab == "HOME":
            names += [f"CRAFT_{i}" for i in range(len(self.made))]
        if self.tab == "TOWN":
            names += [f"{d}_{i}" for i in range(len(self.jobs)) for d in ("HIRE", "FIRE")]
        if self.tab == "FORGE":
            names += ["UPGRADE"]
        if self.tab == "PACK":
            names += [f"PACK_{k.upper()}" for k in self.bag if self.bag[k] < self.own[k]]
            names += [f"UNPACK_{k.upper()}" for k in self.bag if self.bag[k]]
            names += ["SET_OUT"] * (self.bag["food"] > 0)
        return names

    def step(self, action, args):
        self.clock += 1
        self.own["wood"] += self.clock % 10 == 0
        verb, _, what = action.partition("_")
        if verb == "TAB":
            self.tab = what
        elif verb == "CRAFT" and self.own["wood"] >= 40:
            self.own["wood"] -= 40
            self.made[int(what)] += 1
        elif verb in ("HIRE", "FIRE"):
            self.jobs[int(what)] = max(0, self.jobs[int(what)] + (1 if verb == "HIRE" else -1))
        elif verb in ("PACK", "UNPACK"):
            self.bag[what.lower()] += 1 if verb == "PACK" else -1
        elif verb == "UPGRADE" and self.own["gem"]:
            self.own["gem"] -= 1
            self.own["armour"] += 1
        elif action == "SET_OUT":
            self.tab = "OUT"
            for k, n in self.bag.items():
                self.own[k] = max(0, self.own[k] - n)  # the bug: the bag is not checked
        elif verb == "STEP":
            self.away += 1 if what == "OUT" else -1
            if self.away == 0:
                self.tab = "PACK"
                for k, n in self.bag.items():
                    self.own[k] += n
                self.bag["gem"] = 0
        return self.state()

    def state(self):
        own = {k: n + (self.bag.get(k, 0) if self.tab == "OUT" else 0) for k, n in self.own.items()}
        return {
            "own": own,
            "bag": dict(self.bag),
            "tab": self.tab,
            "away": self.away,
            "made": list(self.made),
            "jobs": list(self.jobs),
            "seconds": self.clock * 0.35,
        }
