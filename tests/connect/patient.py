"""A small wire game with one ailment. Usage: patient.py AILMENT"""

import json
import os
import random
import socket
import sys
import time

ailment = sys.argv[1]
requests, replies = sys.stdin, sys.stdout
if ailment == "exits":
    sys.exit("cannot open level.dat")
if ailment == "never connects":
    print("main menu", flush=True)
    time.sleep(600)
if "UNCHEESE_PORT" in os.environ:
    connection = socket.create_connection(("127.0.0.1", int(os.environ["UNCHEESE_PORT"])))
    requests, replies = connection.makefile("r"), connection.makefile("w")
    print(json.dumps({"token": os.environ["UNCHEESE_TOKEN"]}), file=replies, flush=True)

coins = 0
for line in requests:
    request = json.loads(line)
    if ailment == "silent":
        print("loading shaders", flush=True)
        continue
    if ailment == "noisy":
        print('[engine] frame\n{"fps": 60}\n{not json\n\x1b[31m')
    if request["op"] == "hello":
        print(json.dumps({"protocol": 1, "actions": ["LEFT", "RIGHT"]}), file=replies, flush=True)
        continue

    if request["op"] == "reset":
        seed = {"fixed seed": 1, "clock seed": None}.get(ailment, request["seed"])
        rng, x, steps = random.Random(seed), 0, 0
        coins = coins if ailment == "leaks" else 0
    else:
        x += rng.random() * (2 if request["action"] == "RIGHT" else -1)
        steps += 1
        coins += 1
    state = {"x": x, "bag": {"coins": coins if steps > 1 else 0}}
    if ailment == "shows its pid":
        state["pid"] = os.getpid()
    if steps == 3 and ailment == "nan":
        state["x"] = float("nan")
    if steps == 3 and ailment == "drops":
        del state["bag"]["coins"]
    if steps == 3 and ailment == "hangs":
        continue
    reply = json.dumps({"invalid": "no such level"} if ailment == "invalid" else {"state": state})
    if steps == 3 and ailment == "broken":
        reply = '{"state": {"x": 0,5}} \x1b[2J'
    print(reply, file=replies, flush=True)
