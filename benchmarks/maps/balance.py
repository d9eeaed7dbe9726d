"""Loadouts and target bands whose truth is known, against counting and a Gaussian process."""

from functools import partial
from itertools import combinations

import numpy as np
from scipy.special import expit, logit, ndtr
from scipy.stats import binom

from benchmarks.maps.problems import REAL, TEST_POINTS, Field, f1, reals
from benchmarks.maps.studies import boxes_of, run_map
from uncheese.map.boxes import draw_inside, inside_any
from uncheese.map.models.gp import GaussianProcess
from uncheese.map.models.observations import Observations

BAND = (0.4, 0.6)
COUNTING_BARS = (0.5, 1, 1.5, 2, 2.5, 3)  # standard errors over the threshold
RECOMMENDED = 10
NEAR = 0.05  # of the band


def deck(count, pick):
    return {"deck": {"choices": [f"c{index}" for index in range(count)], "pick": pick}}


def has(slots, *cards):
    """Marks the loadouts that hold one of these cards."""
    return np.isin(np.stack(slots, 1), cards).any(1)


def synergies(count, pick, rng):
    """Three pairs are strong, and no card is so by itself."""
    cards, small = rng.permutation(count), rng.normal(0, 0.15, count)

    def mean(*slots):
        is_strong = np.any([has(slots, a) & has(slots, b) for a, b in cards[:6].reshape(3, 2)], 0)
        return expit(np.where(is_strong, 1.6, -1.5) + small[np.array(slots, int)].sum(0))

    return Field(deck(count, pick), mean, threshold=0.55)


def partners(rng):
    """Cards differ, and one of them is strong with any of five others."""
    cards, own = rng.permutation(40), rng.normal(0, 0.3, 40)

    def mean(*slots):
        is_strong = has(slots, cards[0]) & has(slots, *cards[1:6])
        return expit(-1.4 + 2.8 * is_strong + own[np.array(slots, int)].sum(0))

    return Field(deck(40, 5), mean, threshold=0.6)


def triple(rng):
    cards = rng.permutation(20)

    def mean(*slots):
        return np.where(np.all([has(slots, card) for card in cards[:3]], 0), 0.85, 0.15)

    return Field(deck(20, 5), mean, threshold=0.5)


def late_game(rng):
    """One pair is strong only above some level, and another at any."""
    cards, level = rng.permutation(24), rng.uniform(40, 60)

    def mean(*columns):
        slots = columns[:4]
        first = has(slots, cards[0]) & has(slots, cards[1]) & (columns[4] > level)
        second = has(slots, cards[2]) & has(slots, cards[3])
        return np.where(first | second, 0.8, 0.1 + columns[4] / 600)

    return Field(deck(24, 4) | {"level": REAL}, mean, threshold=0.5)


def roster(rng):
    """A thousand characters, of which a few are strong."""
    strength = rng.normal(-1.5, 0.6, 1000)
    strength[rng.permutation(1000)[:10]] = 1.7
    setup = {"hero": {"choices": [f"h{index}" for index in range(1000)]}, "level": REAL}
    return Field(
        setup, lambda hero, level: expit(strength[hero.astype(int)] + level / 100 - 0.5), 0.6
    )


def plane(count, matter, steepness, rng):
    weights = rng.uniform(0.5, 1, matter) * rng.choice([-1, 1], matter)

    def mean(*columns):
        return expit((np.stack(columns[:matter], 1) - 50) @ weights / 100 * steepness - 1)

    return Field(reals(count), mean, BAND)


def hits(rng):
    """A fight that turns on whole numbers of hits, and on who strikes first."""
    first, accuracy = rng.uniform(35, 65), rng.uniform(0.55, 0.75)

    def mean(health, damage, speed):
        turns = np.ceil(200 / (20 + 0.6 * damage)) - (speed > first)
        return binom.sf(np.ceil((30 + health) / 19) - 1, turns, accuracy)

    return Field(reals(3), mean, BAND)


def boss(is_curved, rng):
    """A fight that turns on the sum of health and damage, or on their product. Speed is idle."""
    weight, even = rng.uniform(0.5, 1), rng.uniform(1.05, 1.35)
    steepness = rng.uniform(1.8, 3)

    def mean(health, damage, speed):
        if is_curved:
            return expit(-steepness * (np.log(health / even) + weight * np.log(damage / even)))
        return expit(-steepness * (health - even + weight * (damage - even)))

    return Field({key: {"min": 0.5, "max": 2} for key in ("health", "damage", "speed")}, mean, BAND)


def crater(rng):
    """A round hill in four dimensions, whose band is a thin shell."""
    centre = rng.uniform(40, 60, 4)

    def mean(*columns):
        return 0.03 + 0.94 * expit((32 - np.linalg.norm(np.stack(columns, 1) - centre, axis=1)) / 4)

    return Field(reals(4), mean, BAND)


def classes(rng):
    """Six classes, each with a difficulty curve of its own."""
    offsets, slopes = rng.uniform(25, 75, 6), rng.uniform(6, 14, 6)

    def mean(kind, x, y):
        own = kind.astype(int)
        return expit((x + 0.4 * (y - 50) - offsets[own]) / slopes[own])

    return Field({"class": {"choices": list("abcdef")}, **reals(2)}, mean, BAND)


LOADOUTS = {
    "pairs, 4 of 30": partial(synergies, 30, 4),
    "pairs, 4 of 60": partial(synergies, 60, 4),
    "partners, 5 of 40": partners,
    "triple, 5 of 20": triple,
    "late game, 4 of 24": late_game,
    "1,000 heroes": roster,
}
BANDS = {
    "gentle plane": partial(plane, 3, 3, 6),
    "steep plane, 5 of 8": partial(plane, 8, 5, 14),
    "hits": hits,
    "crater": crater,
    "classes": classes,
}
SLANTED = {
    "boss, by a sum": partial(boss, False),
    "boss, by a product": partial(boss, True),
    **{name: BANDS[name] for name in ("gentle plane", "steep plane, 5 of 8")},
}
EMPTY = {
    "even loadouts": lambda rng: Field(deck(30, 4), lambda *slots: 0 * slots[0] + 0.54, 0.55),
    "even heroes": lambda rng: Field(roster(rng).setup, lambda hero, _: 0 * hero + 0.58, 0.6),
    "just under a band": lambda rng: Field(reals(3), lambda x, *_: 0 * x + 0.39, BAND),
    "a cliff": lambda rng: Field(reals(2), lambda x, y: np.where(x > y, 0.63, 0.37), BAND),
    "stripes": lambda rng: Field(reals(2), lambda x, y: np.where(x * 9 % 2 > 1, 0.7, 0.3), BAND),
}


def balance_field(name, variant):
    return (LOADOUTS | BANDS | SLANTED | EMPTY)[name](np.random.default_rng(variant))


def loadout_map(method, name, runs, seed):
    known = balance_field(name, seed)
    if method == "counting":
        return {"f1": max(f1(known.truth, claims) for claims in counted(known, runs, seed))}
    results, _ = run_map(known.scenario, known.player(seed), runs, seed)
    rules = boxes_of(known.scenario, results.regions)
    return {
        "f1": f1(known.truth, partial(inside_any, rules)),
        "rules": len(rules),
        "false_rules": sum(map(known.is_false, rules)),
    }


def counted(known, runs, seed):
    """Claims each choice and pair whose even runs pass the threshold, once for each bar.

    It pays for no proof, and the benchmark keeps the truest bar, which no user could pick.
    """
    space = known.space
    slots = [index for index, column in enumerate(space.columns) if column.choices]
    count = len(space.columns[0].choices)

    def keys(table):
        picks = table[:, slots].astype(int).T
        return np.stack([*picks, *((a + 1) * count + b for a, b in combinations(picks, 2))], 1)

    table = space.draw(runs, np.random.default_rng(seed))
    own, size, bar = keys(table), count * (count + 1), known.threshold
    trials = np.bincount(own.ravel(), minlength=size)
    excess = np.bincount(own.ravel(), (known.player(seed)(table) - bar).repeat(own.shape[1]), size)
    scores = excess / np.sqrt(bar * (1 - bar) * np.maximum(trials, 1))
    return [lambda at, z=z: (scores > z)[keys(at)].any(1) for z in COUNTING_BARS]


def band_map(method, name, runs, seed):
    """Returns how many settings it recommends, and how many of them are truly in the band."""
    known = balance_field(name, seed)
    if method == "uniform GP":
        settings, rules = likeliest_by_gp(known, runs, seed), []
    else:
        results, _ = run_map(known.scenario, known.player(seed), runs, seed)
        settings = known.space.table([each.parameters for each in results.recommended])
        rules = boxes_of(known.scenario, results.regions)
    rng = np.random.default_rng(0)
    insides = [known.mean(*draw_inside(known.space, [box], 2000, rng).T) for box in rules]
    return {
        "settings": len(settings),
        "true": int(is_in_band(known.mean(*settings.T)).sum()),
        "rules": len(rules),
        "false_rules": sum(not is_in_band(each.mean()) for each in insides),
        "in_band": [is_in_band(each).mean() for each in insides],
    }


def slanted_map(name, runs, seed):
    """Measures how much of a band its three largest rules hold, and how near to it they keep."""
    known = balance_field(name, seed)
    results, _ = run_map(known.scenario, known.player(seed), runs, seed)
    rules = boxes_of(known.scenario, results.regions)
    table = known.space.draw(TEST_POINTS, np.random.default_rng(0))
    rates, is_held = known.mean(*table.T), inside_any(rules[:3], table)
    is_near = (rates >= BAND[0] - NEAR) & (rates <= BAND[1] + NEAR)
    return {
        "share": is_in_band(rates).mean(),
        "estimated": results.estimated_share,
        "held": is_held[is_in_band(rates)].mean(),
        "near": is_near[is_held].mean() if rules else None,
        "rules": len(rules),
        "false_rules": sum(not is_in_band(rates[box.contains(table)].mean()) for box in rules),
    }


def is_in_band(rates):
    return (rates >= BAND[0]) & (rates <= BAND[1])


def likeliest_by_gp(known, runs, seed):
    """Fits the product's own Gaussian process to even runs, and takes its likeliest settings."""
    space, rng = known.space, np.random.default_rng(seed)
    seen = Observations(space, np.mean(BAND), numeric=False)
    seen.add(table := space.draw(runs, rng), known.player(seed)(table))
    model = GaussianProcess(seen)
    for _ in range(12):
        model.fit(np.arange(runs), rng)
    mean, spread = model.log_odds(pool := space.draw(20_000, rng))
    chances = ndtr((logit(BAND[1]) - mean) / spread) - ndtr((logit(BAND[0]) - mean) / spread)
    return pool[np.argsort(-chances)[:RECOMMENDED]]


def claims_anything(name, runs, seed):
    known = balance_field(name, seed)
    results, _ = run_map(known.scenario, known.player(seed), runs, seed)
    is_weak = any(each.never_worth_taking for table in results.rankings.values() for each in table)
    return bool(results.regions or results.recommended or results.pairs or is_weak)
