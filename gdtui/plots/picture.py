"""What a pane is given: its lines, and the words for its top and bottom borders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gdtui.text import shown
from gdtui.text.lines import Line, block, fit, joined, shortened, width_of
from gdtui.text.palette import BORDER, Look

# A border's text leaves a piece of line and a space at each end.
BORDER_MARGIN = 2

Locate = Callable[[int, int], tuple[float, float] | None]


@dataclass(frozen=True)
class Space:
    """The cells inside a pane's border."""

    width: int
    height: int
    look: Look = field(default_factory=Look)

    @property
    def border_room(self) -> int:
        return max(self.width - 2 * BORDER_MARGIN, 1)

    def title(self, titles: Sequence[str]) -> str:
        """The first of `titles` that fits in the border, or else the last."""
        fitting = (title for title in titles if width_of([(title, "")]) <= self.border_room)
        return next(fitting, titles[-1])

    def if_it_fits(self, label: Line) -> Line:
        return label if width_of(label) <= self.border_room else []


@dataclass(frozen=True)
class Picture:
    title: str
    lines: list[Line]
    heading: Line
    footer: Line = field(default_factory=list)
    locate: Locate = lambda column, row: None  # what lies under a column and a row
    x_limits: tuple[float, float] = (0, 0)

    def framed(self) -> list[Line]:
        """The picture inside a border of its own."""
        width, side = width_of(self.lines[0]), (shown("│"), BORDER)

        def border(corners: str, text: Line) -> Line:
            middle = [rule(1), (" ", ""), *text, (" ", "")] if text else []
            left, right = ((shown(corner), BORDER) for corner in corners)
            return [left, *middle, rule(width - width_of(middle)), right]

        body = [[side, *line, side] for line in self.lines]
        return [border("╭╮", self.heading), *body, border("╰╯", self.footer)]


def rule(cells: int) -> tuple[str, str]:
    return shown("─") * cells, BORDER


def heading(title: str, keys: Sequence[Line], room: int) -> tuple[Line, Sequence[Line]]:
    """The title with as many keys as fit at its right, and the keys that are left over."""
    line: Line = [(shortened(title, room), "bold")]
    for count in range(len(keys), 0, -1):
        legend = joined(keys[:count], "  ")
        if (spare := room - width_of(line + legend)) >= 3:
            gap = [(" ", ""), rule(spare - 2), (" ", "")]
            return fit([*line, *gap, *legend], room), keys[count:]
    return line, keys


def text_picture(space: Space, titles: Sequence[str], lines: Sequence[Line]) -> Picture:
    title = space.title(titles)
    top, _ = heading(title, (), space.border_room)
    return Picture(title, block(lines, space.width, space.height), top)
