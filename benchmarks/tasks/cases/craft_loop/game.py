"""A crafting bench with 36 recipes. One yield is too high, which closes a loop of five."""

import random

START = {"yarn": 36, "log": 4, "ore": 12, "hide": 6, "clay": 10, "sand": 10, "flax": 20, "fat": 6}
BOOK = """
knit_mitts 30yarn>1mitts; cut_mitts 1mitts>10felt; shred_felt 1felt>4tuft
comb_tuft 1tuft>1roving; spin_yarn 1roving>10yarn; knit_cap 24yarn>1cap
unpick_cap 1cap>18yarn; sew_liner 2felt>1liner; saw_log 1log>4plank
split_plank 1plank>3stick; burn_log 1log>5coal; make_crate 4plank2nail>1crate
break_crate 1crate>3plank1nail; smelt 3ore1coal>1bar; draw_wire 1bar>6wire
cut_nails 1wire>4nail; melt_nails 30nail1coal>1bar; forge_knife 1bar1stick>1knife
scrap_knife 1knife>3wire; tan 1hide>2leather; cut_strap 1leather>3strap
sew_boots 3leather2thread>1boots; cut_boots 1boots>2leather; shape_pot 2clay>1wetpot
fire_pot 1wetpot1coal>1pot; soak_pot 1wetpot>1clay; melt_sand 2sand1coal>1glass
blow_jar 1glass>1jar; crush_jar 1jar>1sand; spin_thread 2flax>3thread
weave 6thread>1cloth; tear_cloth 1cloth>4thread; twist_rope 4flax>1rope
fray_rope 1rope>3flax; dip_candle 1fat1thread>2candle; make_torch 1stick1fat>1torch
"""
FIDDLY = {"fire_pot", "blow_jar", "forge_knife", "sew_boots", "tan"}


def amounts(text):
    words = "".join(c if c.isdigit() else " " for c in text).split()
    names = "".join(" " if c.isdigit() else c for c in text).split()
    return dict(zip(names, map(int, words), strict=True))


RECIPES = {}
for entry in BOOK.strip().replace("\n", ";").split(";"):
    name, rule = entry.split()
    RECIPES[name] = tuple(amounts(side) for side in rule.split(">"))
ITEMS = sorted({item for sides in RECIPES.values() for side in sides for item in side})


class Game:
    actions = [*RECIPES, "rest"]

    def reset(self, seed, setup):
        self.rng, self.fixed = random.Random(seed), setup.get("fixed", False)
        self.bag = {item: START.get(item, 0) for item in ITEMS}
        return {"bag": dict(self.bag)}

    def legal(self):
        ready = [
            n for n, (need, _) in RECIPES.items() if all(self.bag[i] >= k for i, k in need.items())
        ]
        return [*ready, "rest"]

    def step(self, action, args):
        need, gives = RECIPES.get(action, ({}, {}))
        if self.fixed and action == "cut_mitts":
            gives = {"tuft": 2}
        if action in FIDDLY and self.rng.random() < 0.2:
            gives = {}
        for item, count in need.items():
            self.bag[item] -= count
        for item, count in gives.items():
            self.bag[item] += count
        return {"bag": dict(self.bag)}
