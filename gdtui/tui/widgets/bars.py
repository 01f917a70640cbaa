"""The header and the footer.

Textual's own Footer mounts a widget for each key whenever the keys change, which takes longer than
turning a page does.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

from gdtui.text import character_set
from gdtui.text.lines import Line, width_of
from gdtui.text.palette import FAINT, KEY
from gdtui.tui.terminal.painter import Spans
from gdtui.tui.widgets.pane import TextPane

# A key as it is written, what it does, and the key that a click on it presses.
Hint = tuple[str, str, str]

_PROGRESS_CELLS = 12


class Bar(TextPane):
    def row(self, y: int) -> Spans:
        ground = self.rich_style
        return [(text, ground + style, None) for text, style, _ in super().row(y)]


class KeyBar(Bar):
    """The keys that matter here. Those named last give way first on a narrow screen."""

    def __init__(self, press: Callable[[str], object]) -> None:
        super().__init__(id="footer")
        self._press_key = press
        self._hints: Sequence[Hint] = ()
        self._lead_width = 0
        self.on_press = self._clicked

    def show_keys(self, hints: Sequence[Hint], kept: int, lead: Line | None = None) -> None:
        """The last `kept` hints are the last to give way."""
        self._lead_width = width_of(lead) if lead else 0
        room = self.outer_size.width - self._lead_width
        self._hints, line = _fitted(tuple(hints), kept, room, character_set())
        self.show([[*lead, *line] if lead else line])

    def show_progress(self, doing: str, fraction: float) -> None:
        filled = round(min(max(fraction, 0), 1) * _PROGRESS_CELLS)
        bar: Line = [(" " + "━" * filled, KEY), ("─" * (_PROGRESS_CELLS - filled), FAINT)]
        self.show_keys([("esc", "cancel", "escape")], 1, [*bar, (f" {doing} ", "")])

    def _clicked(self, column: int, row: int, dragging: bool) -> None:
        column -= self._lead_width
        for hint in () if dragging or column < 0 else self._hints:
            column -= width_of(_spans([hint]))
            if column < 0:
                self._press_key(hint[2])
                return


def _spans(hints: Sequence[Hint]) -> Line:
    return [span for key, does, _ in hints for span in ((f" {key}", KEY), (f" {does} ", FAINT))]


@lru_cache(maxsize=64)
def _fitted(
    hints: tuple[Hint, ...], kept: int, width: int, characters: object
) -> tuple[list[Hint], Line]:
    wanted, last = list(hints[: len(hints) - kept]), list(hints[len(hints) - kept :])
    while wanted and width_of(_spans(wanted + last)) > width:
        wanted.pop()
    while last[1:] and width_of(_spans(last)) > width:
        last.pop(0)
    return wanted + last, _spans(wanted + last)
