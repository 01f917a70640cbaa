"""Checks that the gdtui named on the command line opens its course and steps, on a terminal."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.terminal import Terminal

with Terminal([sys.argv[1], "learn", "learning-rate:2"], (80, 24)) as terminal:
    terminal.settle(r"(?s)lesson 3/22.*q quit", timeout=60)
    terminal.send("rn")
    terminal.settle(r"\bstep 1\b")
    terminal.send("q")
    sys.exit(terminal.finish())
