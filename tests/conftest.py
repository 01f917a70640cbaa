import os
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from gdtui.text import avoid_ambiguous, use_ascii

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference data in ../shared is not beside this checkout")
    return SHARED


@pytest.fixture(autouse=True)
def state_dir(tmp_path, monkeypatch):
    """Every test has a learner of its own."""
    monkeypatch.setenv("GDTUI_STATE_DIR", str(tmp_path / "state"))
    yield tmp_path / "state"
    use_ascii(False)
    avoid_ambiguous(False)


@pytest.fixture(autouse=True)
def unicode_terminal(monkeypatch):
    """Commands choose ASCII from the terminal and the locale, which the test machine must not."""
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")


@pytest.fixture(autouse=True)
def no_app_left_running():
    yield
    if learner := sys.modules.get("learner"):
        learner.close_all()
