import subprocess
import sys

import pytest
from debugging import diagnose, marked_lines

from gdtui.debug.repair.diff import diff_of


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    """Scripts run where gdtui was started, so they must not be started in the checkout."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def reaches(tmp_path):
    """Whether `goal`, an expression that the debugger never sees, holds after a plain run."""

    def run(source, goal, python=sys.executable):
        command = [python, "-c", f"{source}\nprint('\\nreached', bool({goal}))"]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.endswith("reached True\n")

    return run


@pytest.fixture
def assert_sound(tmp_path):
    def check(source, python=sys.executable, **launch):
        found = diagnose(tmp_path, source, python=python, **launch)
        assert (found.finding.code, found.fix) == (None, ()), found.finding.message
        return found

    return check


@pytest.fixture
def assert_mended(tmp_path, reaches):
    """The fault is named on a line that ends in `# here`, and the patched program meets `goal`."""

    def check(source, code, goal, python=sys.executable, **launch):
        path = tmp_path / "train.py"
        found = diagnose(tmp_path, source, python=python, **launch)
        assert path.read_text() == source
        assert found.finding.code == code, found.finding.message
        assert found.line in marked_lines(source), found.finding.message
        diff = diff_of(found.program, found.fix)
        assert diff, f"No fix was offered. {found.finding.message}"
        subprocess.run(["patch", "-p0", "--force", "--fuzz=0"], input=diff.as_bytes, check=True)
        assert reaches(path.read_text(), goal, python), diff.text
        return found

    return check
