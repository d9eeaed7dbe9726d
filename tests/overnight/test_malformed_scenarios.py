"""Whatever is in a scenario file, loading it gives a scenario or one clear error."""

import random

from uncheese import UsageError, load_scenario

SOUND = """
[game]
command = ["./game", "--headless"]
timeout = 10
[setup]
level = "stadium"
x = { min = -20, max = 20 }
armour = { min = 0, max = 5, step = 1 }
weapon = { choices = ["sword", "bow"] }
[parameters]
wait = { min = 0, max = 9, step = 1 }
[opening]
action = "CORNER"
args.angle = { min = 0, max = 90 }
[actions.PAD]
args.stick = { min = -1, max = 1 }
hold = { min = 1, max = 30 }
[goal]
when = "scored or count(ram[1:9], 255) > 3"
near = "dist if has_ball else 500"
from_step = "wait + 2"
kind = "exploit"
[hunt]
length = 20
reliability = 0.8
[map]
script = ["SHOOT", { action = "UP", hold = "wait" }]
features = { far = "abs(x)" }
exclude = "far < 1"
precision = { x = 0.5 }
threshold = 0.4
"""
ODD_VALUES = [
    *("0", "-1", "0.5", "1e308", "nan", "-inf", "true", "9" * 400, "1979-05-27", "07:32:00"),
    *('""', '" "', '"x +"', '"1/0"', '"\\u0000"', '"a.py:"', '"__import__(1)"', '"x.__class__"'),
    *('"lambda: 1"', '"x, y"', '"# x"', '"9**9**9"', f'"{"(" * 300}"', f'"{"-" * 1500}1"'),
    *("[]", "[[]]", "[1, 'a']", "[{}]", "{}", "{ a = {} }", "{ '' = 1 }", "{ 'a.b' = 1 }"),
    *("{ min = 1 }", "{ min = 2, max = 1 }", "{ min = 'a', max = [] }", "{ choices = [] }"),
    *("{ min = 0, max = 1, step = 0 }", "{ min = -1e308, max = 1e308 }", "{ choices = 5 }"),
    *("{ min = 0, max = 1e300, step = 1e-300 }", "{ choices = [[1], { a = nan }] }"),
    "[" * 400 + "]" * 400,
    "{ a = " * 280 + "1" + " }" * 280,
]


def damaged(rng):
    lines = SOUND.strip().encode().splitlines()
    for _ in range(rng.choice([1, 1, 2, 3])):
        at = rng.randrange(len(lines))
        line, odd = lines[at], rng.choice(ODD_VALUES).encode()
        words, cut = line.split(b" "), rng.randrange(len(line) + 1)
        words[rng.randrange(len(words))] = odd + b"," * rng.randrange(2)
        with_odd_value = line.partition(b" = ")[0].strip(b"[]") + b" = " + odd
        with_odd_byte = line[:cut] + rng.randbytes(rng.randrange(2)) + line[cut + 1 :]
        others = [b" ".join(words), with_odd_byte, rng.choice(lines), b""]
        lines[at] = rng.choice([with_odd_value] * 4 + others)
    return b"\n".join(lines)


def test_malformed_scenarios_get_only_clear_errors(tmp_path):
    file, refused = tmp_path / "odd.toml", 0
    file.write_text(SOUND)
    assert len(load_scenario(file).space) == 5
    for seed in range(2500):
        file.write_bytes(damaged(random.Random(seed)))
        try:
            scenario = load_scenario(file)
        except UsageError as error:
            refused += 1
            assert str(error).startswith(str(file)), seed
            assert "pydantic" not in str(error) and "Traceback" not in str(error), seed
        else:  # a study must be able to store it
            assert scenario.asking("map").space.keys() == scenario.space.keys(), seed
    assert refused > 1500
