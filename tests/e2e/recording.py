"""The recorded protocol exchange. As a program, it plays the recorded worker to a runner."""
import os
import sys
from pathlib import Path

RECORDING = Path(__file__).resolve().parents[1] / "compat" / "protocol-v1.txt"


def exchanges():
    """For each worker, the runner's lines ('>') and the worker's ('<') in order."""
    return [[(line[0], line[2:]) for line in part.splitlines() if line[0] in "<>"]
            for part in RECORDING.read_text().strip().split("\n\n")]


def fields(line):
    verb, *pairs = line.split()
    return {"verb": verb, **dict(pair.split("=", 1) for pair in pairs)}


def answer(exchange, verb):
    """What the worker said after the first request with that verb."""
    lines = iter(exchange)
    next(line for side, line in lines if side == ">" and line.split()[0] == verb)
    for side, line in lines:
        if side == ">":
            return
        yield line


def play():
    survey, timing, checking = exchanges()
    exchange = survey
    os.write(3, f"{survey[0][1]}\n".encode())
    for request in map(fields, open(3, closefd=False)):
        if request["verb"] == "open":
            exchange = checking if "check" in request else timing
        if request["verb"] not in ("plugin", "instrument"):
            os.write(3, "".join(f"{line}\n" for line in answer(exchange, request["verb"])).encode())


if __name__ == "__main__":
    sys.exit(play())
