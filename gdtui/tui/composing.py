"""Has Textual lay out and compose a frame now, instead of at its next timer.

Its timer would add up to 17 ms to every key. This is the only module that uses Textual's private
parts, and the reason why its version is pinned.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from textual._compositor import ChopsUpdate
from textual._context import visible_screen_stack
from textual.geometry import Region, Size
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from gdtui.tui.terminal.painter import Patch


def mark_rows(widget: Widget, rows: Iterable[int], width: int) -> None:
    """As `Widget.refresh`, without the messages that would start Textual's timer."""
    if regions := [Region(0, row, width, 1) for row in rows]:
        widget._set_dirty(*regions)


def lay_out(screen: Screen[Any], size: Size) -> None:
    """Gives every widget its size, if anything has changed that could affect one."""
    is_needed = screen._compositor.size != size
    for widget in _family(screen):
        if widget._layout_required:
            widget._layout_required, is_needed = False, True
            for ancestor in widget.ancestors:
                if isinstance(ancestor, Widget):
                    ancestor._clear_arrangement_cache()
                    ancestor._layout_updates += 1
    if is_needed:
        screen._refresh_layout(size)


def _family(widget: Widget) -> Iterator[Widget]:
    yield widget
    for child in widget._nodes:
        yield from _family(child)


def needs_composing(screen: Screen[Any]) -> bool:
    return bool(screen._compositor._dirty_regions)


class Canvas:
    """The composed screen: for each row, the strip that starts at each column."""

    def __init__(self) -> None:
        self.rows: list[dict[int, Strip]] = []
        self._cuts: object = None

    def update(self, screen: Screen[Any]) -> list[Patch]:
        """Composes the rows that have changed, and returns their new parts."""
        compositor = screen._compositor
        visible_screen_stack.set([])
        compositor.update_widgets({w for w in compositor.visible_widgets if w._repaint_regions})
        if compositor.cuts is not self._cuts:
            self._cuts = compositor.cuts
            self.rows = [{} for _ in range(compositor.size.height)]
            compositor._dirty_regions.add(compositor.size.region)
        update = compositor.render_partial_update()
        return self._take(update) if update else []

    def _take(self, update: ChopsUpdate) -> list[Patch]:
        patches: list[Patch] = []
        for row, (old, new) in enumerate(zip(self.rows, update.chops, strict=True)):
            for column, strip in new.items():
                if strip is not None and strip is not old.get(column):
                    old[column] = strip
                    patches.append((row, column, strip))
        return patches

    def text(self) -> list[str]:
        return ["".join(row[column].text for column in sorted(row)) for row in self.rows]
