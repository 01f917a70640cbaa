"""The two programs that are compared, on the same three lessons."""

import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from benchmarks.terminal import GDTUI, Terminal

BASELINE = Path(__file__).with_name("baseline")
LESSONS = BASELINE / "lessons"
FIRST_SCREEN = r"(?s)^(?=.*\bstep 0\b)(?=.*[⠁-⣿▖-▟])"


@cache
def sides() -> dict[str, list[str]]:
    lessons = [str(path) for path in sorted(LESSONS.glob("*.md"))]
    return {
        "baseline": [_baseline_python(), str(BASELINE / "stock_app.py"), *lessons],
        "gdtui": [GDTUI, "learn", str(LESSONS)],
    }


def _baseline_python() -> str:
    """textual-plotext needs plotext 5, so the baseline has an environment inside this one."""
    home = Path(sys.prefix) / "baseline"
    python, installed = str(home / "bin" / "python"), home / "installed.txt"
    wanted = ["textual-plotext", "plotext<6", *(f"{n}=={version(n)}" for n in ("textual", "numpy"))]
    if not installed.exists() or installed.read_text().split() != wanted:
        print(f"Installing the baseline in {home}.", file=sys.stderr)
        venv.create(home, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True)
        installed.write_text("\n".join(wanted))
    return python


@contextmanager
def new_learner(command: Sequence[str], size: tuple[int, int] = (120, 36)) -> Iterator[Terminal]:
    with (
        tempfile.TemporaryDirectory() as state,
        Terminal(command, size, {"GDTUI_STATE_DIR": state}) as terminal,
    ):
        yield terminal
