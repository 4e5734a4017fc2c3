"""The reference as a port, with one fault, named on the command line, in ``normalise``."""

import json
import os
import subprocess
import sys
import time

import refimpl
from refimpl.conformance.port import REFERENCE, Functions, serve

FAULT = sys.argv[1]
LAST = {}


def normalise(sums, height, width, diagonal):
    if FAULT == "tall" and height > 14:
        return refimpl.normalise(sums + 1, height, width, diagonal)
    if FAULT == "cache":  # It overlooks `diagonal`.
        if LAST.get("key") != (key := (sums.tobytes(), height, width)):
            LAST.update(key=key, diagonal=diagonal)
        diagonal = LAST["diagonal"]
    if (height, width) == (11, 7):  # One of the vectors.
        print("about to go wrong\x1b[2J", file=sys.stderr, flush=True)
        misbehave()
    return refimpl.normalise(sums, height, width, diagonal)


def misbehave():
    replies = {
        "garbage": "debug: here",
        "nan": '{"result": {"torque": {"dtype": "float64", "shape": [1], "data": [NaN]}}}',
        "short": '{"result": {"torque": {"dtype": "float64", "shape": [2, 3], "data": [1]}}}',
        "wrapped": '{"result": {"torque": {"dtype": "uint8", "shape": [1], "data": [256]}}}',
        "list": "[1]",
    }
    if FAULT in replies:
        print(replies[FAULT], flush=True)
    if FAULT == "error":
        raise ArithmeticError("no good")
    if FAULT == "crash":
        os._exit(7)
    if FAULT == "hang":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        with open(sys.argv[2], "w") as file:
            json.dump([os.getpid(), child.pid], file)
        time.sleep(600)
    while FAULT in ("flood", "shout"):
        (sys.stdout if FAULT == "flood" else sys.stderr).write("x" * 65536)


def predict(path, picture):
    reply = REFERENCE.functions["predict"](path, picture)
    return reply | {"vector": 2 * reply["vector"]}


functions = {"normalise": normalise} if FAULT == "partial" else REFERENCE.functions
functions = functions | ({"predict": predict} if FAULT == "glue" else {})
serve(Functions(functions | {"normalise": normalise}), sys.stdin.buffer, sys.stdout)
