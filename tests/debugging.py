"""Runs small programs through the debugger."""

import importlib.util
import os
import sys
from textwrap import dedent

import pytest

from gdtui.debug.session import Launch
from gdtui.debug.start import debug_file

TORCH_PYTHON = os.environ.get("GDTUI_TEST_TORCH_PYTHON") or (
    sys.executable if importlib.util.find_spec("torch") else None
)
needs_torch = pytest.mark.skipif(not TORCH_PYTHON, reason="no interpreter with PyTorch is known")

POINTS = """\
xs = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0]
ys = [2.1, 2.9, 4.2, 4.8, 6.1, 7.0]
"""
LINE = (
    POINTS
    + """\
def cost(m, b):
    return sum((m * x + b - y) ** 2 for x, y in zip(xs, ys)) / 6
m, b = 0.0, 0.0
rate = 0.1
for step in range(200):
    errors = [m * x + b - y for x, y in zip(xs, ys)]
    dm = 2 * sum(e * x for e, x in zip(errors, xs)) / 6
    db = 2 * sum(errors) / 6
    m -= rate * dm
    b -= rate * db
    print(cost(m, b))
"""
)
WRONG_LINE = LINE.replace("sum(e * x for e, x in zip(errors, xs))", "sum(errors)")


def diagnose(folder, source, name="train.py", python=sys.executable, **launch):
    path = folder / name
    path.write_text(dedent(source), encoding="utf-8")
    return debug_file(path, Launch(python, **launch))


def edited(source, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


def marked_lines(source):
    """The lines that end in `# here`."""
    return [n for n, line in enumerate(source.split("\n"), 1) if line.endswith("# here")]
