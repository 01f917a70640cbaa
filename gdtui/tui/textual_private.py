"""Every use of Textual's private parts. They are why its version is pinned.

Most are here to have Textual lay out and compose a frame now, instead of at its next timer, which
would add up to 17 ms to every key.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from textual._context import visible_screen_stack
from textual.app import App
from textual.content import Content
from textual.driver import Driver
from textual.geometry import Region, Size
from textual.screen import Screen
from textual.widget import Widget

from gdtui.tui.terminal.driver import TerminalDriver
from gdtui.tui.terminal.painter import Patch, Spans


class QuietApp(App[None], inherit_bindings=False, inherit_css=False):
    """It has no tooltips or notifications, and prints nothing when it crashes."""

    def __init__(self, driver: type[Driver] | None) -> None:
        super().__init__(driver, ansi_color=True)
        self._disable_tooltips = self._disable_notifications = True

    @property
    def terminal(self) -> TerminalDriver | None:
        return self._driver if isinstance(self._driver, TerminalDriver) else None

    def crashed(self, error: Exception) -> None:
        raise NotImplementedError

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print every local variable, and those hold the learner's data."""
        self.crashed(error)


class OnDemandScreen(Screen[None], inherit_bindings=False, inherit_css=False):
    def ask_for_frame(self) -> None:
        raise NotImplementedError

    def _compositor_refresh(self) -> None:
        """Textual would compose and write here. The app does that when the link has room."""
        if self._compositor._dirty_regions:
            self.ask_for_frame()


class RowWidget(Widget):
    """A widget that knows which of its rows have changed, and can give each one alone.

    While nothing covers it, those rows go straight to the painter. That saves Textual from
    drawing the border round each, and from visiting every other widget: a quarter of a step.
    """

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes, markup=False)
        self.set_reactive(Widget.auto_links, False)
        self.changed_rows: set[int] = set()
        self.changed_borders: set[int] = set()

    def row(self, y: int) -> Spans:
        raise NotImplementedError

    def set_title(self, title: Content) -> None:
        """As setting `border_title`, but only that row is drawn again."""
        self._border_title = title
        self.changed_borders.add(0)

    def set_subtitle(self, subtitle: Content) -> None:
        self._border_subtitle = subtitle
        self.changed_borders.add(self.outer_size.height - 1)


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


def label_border(widget: Widget, title: Content, subtitle: Content) -> None:
    """Setting a label draws the whole widget again, even if the label is the same."""
    if title != widget._border_title:
        widget.border_title = title
    if subtitle != widget._border_subtitle:
        widget.border_subtitle = subtitle


class Composer:
    """Finds what has changed on a screen since it was last asked."""

    def __init__(self) -> None:
        self._cuts: object = None
        self._uncovered: set[Widget] = set()

    def changes(self, screen: Screen[Any]) -> list[Patch]:
        compositor, patches = screen._compositor, list[Patch]()
        visible_screen_stack.set([])
        visible = compositor.visible_widgets
        if compositor.cuts is not self._cuts:
            self._cuts, self._uncovered = compositor.cuts, set(_uncovered(visible.items()))
            compositor._dirty_regions.add(compositor.size.region)
        is_partial = compositor.size.region not in compositor._dirty_regions
        for widget, (region, _) in visible.items():
            if isinstance(widget, RowWidget) and (widget.changed_rows or widget.changed_borders):
                if is_partial and widget in self._uncovered and not widget._repaint_regions:
                    patches += _changed_rows(widget, region)
                else:
                    widget._set_dirty()
                widget.changed_rows, widget.changed_borders = set(), set()
        if repainted := {widget for widget in visible if widget._repaint_regions}:
            compositor.update_widgets(repainted)
        if update := compositor.render_partial_update():
            for row, strips in enumerate(update.chops):
                patches += [(row, x, strip) for x, strip in strips.items() if strip is not None]
        # In reading order the cursor has least far to go.
        return sorted(patches, key=lambda patch: patch[:2])


def _uncovered(front_to_back: Iterable[tuple[Widget, tuple[Region, Region]]]) -> Iterator[Widget]:
    in_front: list[Region] = []
    for widget, (region, clip) in front_to_back:
        if clip.contains_region(region) and not any(map(region.overlaps, in_front)):
            yield widget
        in_front.append(region)


def _changed_rows(widget: RowWidget, region: Region) -> Iterator[Patch]:
    top, _, _, left = widget.styles.gutter
    # Textual's own copy of these rows is out of date, should it be asked for them later.
    widget._styles_cache._dirty_lines.update(
        widget.changed_borders, (top + y for y in widget.changed_rows)
    )
    for y in widget.changed_borders:
        yield region.y + y, region.x, widget.render_lines(Region(0, y, region.width, 1))[0]
    for y in widget.changed_rows:
        yield region.y + top + y, region.x + left, widget.row(y)
