import re
import termios
import time
from contextlib import ExitStack

import pytest

from benchmarks.terminal import GDTUI, Terminal

LESSON = """# Bowls

## First

```lab
problem = "bowl"
alpha = 0.001
```

The rule is $w \\leftarrow w - \\alpha J'(w)$, in *italics*, **bold** and 中文.

## Second

More words.
"""


class Tested(Terminal):
    def expect(self, pattern):
        self.until(lambda: re.search(pattern, self.text, re.DOTALL))

    def until(self, condition):
        deadline = time.monotonic() + 15
        while not condition():
            assert time.monotonic() < deadline, f"still waiting, with this on screen:\n{self.text}"
            self.stream.feed(b"".join(chunk for _, chunk in self.listen(0.02, quiet=0.003)))

    def press(self, keys, pattern):
        self.send(keys)
        self.expect(pattern)

    def drawn(self):
        """Waits for the last row of a frame."""
        self.expect("q quit")
        return self

    def modes_left_on(self):
        """Private modes that differ from a fresh terminal's, where only 7 and 25 are on."""
        last = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", self.output))
        return {
            int(mode) for mode, switch in last.items() if (switch == b"h") != (int(mode) in (7, 25))
        }

    @property
    def is_restored(self):
        return termios.tcgetattr(self.master) == self.first_modes and not self.modes_left_on()


@pytest.fixture
def spawn(tmp_path):
    with ExitStack() as stack:

        def spawn(*command, size=(80, 24), answers=True, **env):
            command = [str(word) for word in command]
            return stack.enter_context(Tested(command, size, env, answers, cwd=tmp_path))

        yield spawn


@pytest.fixture
def lab(spawn):
    """The lab on a slow descent, once it is on screen."""
    return lambda *flags, **options: spawn(
        GDTUI, "lab", "bowl", "--alpha", "0.001", *flags, **options
    ).drawn()


@pytest.fixture
def lesson(tmp_path):
    path = tmp_path / "bowls.md"
    path.write_text(LESSON, encoding="utf-8")
    return path


@pytest.fixture
def prelude(tmp_path):
    """Variables under which the installed command runs some Python first."""

    def prelude(code):
        folder = tmp_path / "prelude"
        folder.mkdir()
        (folder / "sitecustomize.py").write_text(code)
        return {"PYTHONPATH": str(folder)}

    return prelude
