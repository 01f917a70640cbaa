"""show(), on a real terminal."""

import sys
from pathlib import Path

import pytest

from benchmarks.terminal import Terminal

PROGRAM = """
import gc, signal, sys, threading, time
import gdtui

def state():
    return (gc.get_threshold(), gc.isenabled(), gc.get_freeze_count(), sys.getswitchinterval(),
            signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), sys.stdout)

run, before = {call}, state()
run.show()
print("kept" if state() == before and sys.modules["asyncio.sslproto"].ssl else "changed", input())
"""


@pytest.mark.parametrize(
    ("call", "shown"),
    [
        ("gdtui.descend(lambda w: w @ w, [1, 2], alpha=1.5)", "Diverging"),
        ("gdtui.descend(lambda w: w @ w, [1, 2], lambda w: w)", "Wrong gradient"),
        ("gdtui.descend(lambda w: time.sleep(0.01) or w @ w, 1, alpha=0.1, steps=7)", "step 7"),
        ("gdtui.fit({'size': [1, 2, 4]}, [2, 3, 7])", "size"),
    ],
)
def test_the_panel_opens_on_the_run_and_gives_the_process_back(call, shown):
    command = [sys.executable, "-c", PROGRAM.format(call=call)]
    with Terminal(command, (100, 30), {}, cwd=Path(__file__).parents[2]) as terminal:
        terminal.settle(f"(?s){shown}.*q quit")
        terminal.send("q")
        terminal.settle(r"^\s*$")
        terminal.send("typed\r")
        terminal.settle("kept typed")
        assert "kept typed" in terminal.text
