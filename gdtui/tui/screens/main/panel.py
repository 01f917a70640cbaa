"""The live panel: two pictures, the run and the verdict, in a grid that suits the room."""

from functools import partial

from textual.containers import Container

from gdtui.lab import view
from gdtui.lab.scene import Scene
from gdtui.text import character_set
from gdtui.text.palette import BAD, FAINT
from gdtui.tui.screens.main import readouts
from gdtui.tui.screens.main.grids import Grid, grid_for
from gdtui.tui.screens.main.readouts import PanelOptions, Readout
from gdtui.tui.screens.main.sliders import Slider, is_on_track
from gdtui.tui.screens.main.state import SIDES, State
from gdtui.tui.widgets.pane import PicturePane, TextPane, message_lines

# Room that the verdict is given before it needs it, so that the pictures keep their size.
_VERDICT_CELLS = 104
_WIDTH_FOR_A_TABLE_BESIDE = 70
_ROWS_FOR_WORDS, _ROWS_FOR_PICTURES = 8, 16


class Panel(Container):
    """A key that changes only the lesson's side draws nothing here."""

    def __init__(self, state: State) -> None:
        self._pictures = {name: PicturePane(id=name) for name in ("picture", "history")}
        self._words = {name: TextPane(id=name) for name in ("run", "verdict")}
        super().__init__(*self._pictures.values(), *self._words.values(), id="panel")
        self.state = state
        self._sources: dict[str, view.Pane] = {}
        self._readouts: dict[str, Readout] = {}
        self._arranged_for: tuple[object, ...] = (None,)
        self._placed: object = None
        self._is_drawn = False
        # The most lines that each pane of words has had since the page or the view changed.
        self._lines: dict[str, int] = {}
        self._lines_are_for: object = None
        self._middle_rate = 1.0
        self._opened: object = None
        self._held_slider: Slider | None = None
        self._pointer_was = (0, 0)
        for name, pane in self._pictures.items():
            pane.on_press = partial(self._point, name)
            if state.reader:
                pane.on_scroll = state.reader.scroll
        self._words["run"].on_press = self._slide

    def arrange_panes(self, width: int, height: int, covered: int) -> None:
        """The lowest `covered` rows are left to a notice, so that it hides nothing."""
        state, scene = self.state, self.state.lab.scene
        # On a slow link, drawing the panel again would delay the notice.
        covered = 0 if state.look.slow else min(covered, max(height - _ROWS_FOR_WORDS, 0))
        options = self._options(scene)
        given = (options, width, height, covered, state.look, state.lab.failure, character_set())
        if scene is self._arranged_for[0] and given == self._arranged_for[1:]:
            return
        self._arranged_for, self._is_drawn = (scene, *given), False
        if covered != self.styles.padding.bottom:
            self.styles.padding = (0, 0, covered, 0)
        if scene is None:
            self._sources, self._readouts = {}, {"run": self._excuse(width - SIDES)}
            self._place(Grid((("run",),), width, 1), ("1fr",))
            return
        is_crowded = covered and height - covered < _ROWS_FOR_PICTURES
        self._sources = {} if is_crowded else _picture_sources(scene, width)
        absent = [name for name in self._pictures if name not in self._sources]
        if not readouts.has_verdict(scene):
            absent.append("verdict")
        grid = grid_for(width, height, "history" in self._sources).without(*absent)
        rows = grid.run_rows(height)
        run = readouts.run_readout(scene, options, grid.width_of("run") - SIDES, rows)
        self._readouts, lines = {"run": run}, {"run": len(run.lines)}
        if "verdict" not in absent:
            room = grid.width_of("verdict") - SIDES
            self._readouts["verdict"] = verdict = readouts.verdict_readout(scene, options, room)
            lines["verdict"] = max(len(verdict.lines), -(-_VERDICT_CELLS // room))
        page = (grid, height, id(state.lab.original), scene.view, scene.setup.settings.method)
        before = self._lines if page == self._lines_are_for else {}
        self._lines = {name: max(count, before.get(name, 0)) for name, count in lines.items()}
        if grid.has_verdict_beside_run:  # There it may shrink, and the picture keeps its size.
            self._lines["run"] = max(self._lines.values())
            self._lines["verdict"] = lines["verdict"]
        self._lines_are_for = page
        self._place(*grid.fitted(height - covered, self._lines))

    def _options(self, scene: Scene | None) -> PanelOptions:
        state, lab = self.state, self.state.lab
        alpha = scene.run.plan.alpha if scene else None
        if alpha and (
            self._opened is not lab.original or not is_on_track(alpha, self._middle_rate)
        ):
            self._opened, self._middle_rate = lab.original, alpha
        return PanelOptions(
            playing=lab.playing,
            advice=not state.keeps_advice_back,
            verdict=not state.awaits_prediction,
            notes=state.study is None or lab.setup.problem != lab.original.problem,
            middle_rate=self._middle_rate,
        )

    def _excuse(self, width: int) -> Readout:
        if failure := self.state.lab.failure:
            return Readout(
                [("There is no run", "")], message_lines(failure, BAD, width), tone="bad"
            )
        return Readout([], [[("Loading…", FAINT)]])

    def _place(self, grid: Grid, heights: tuple[str, ...]) -> None:
        if (grid, heights) == self._placed:
            return
        self._placed = grid, heights
        self.styles.grid_columns = f"1fr {grid.right}"
        self.styles.grid_rows = " ".join(heights)
        for name, pane in (*self._pictures.items(), *self._words.items()):
            columns, rows = grid.spans(name)
            pane.display = bool(rows)
            if rows:
                pane.styles.column_span, pane.styles.row_span = columns, rows

    def update_panes(self) -> None:
        scene = self.state.lab.scene
        for name, words in self._readouts.items():
            self._words[name].show(words.lines, words.title, foot=words.foot, tone=words.tone)
        for name, source in () if self._is_drawn else self._sources.items():
            assert scene
            pane = self._pictures[name]
            pane.show_picture(source.draw(scene, pane.space))
        self._is_drawn = True

    # The mouse

    def _point(self, name: str, column: int, row: int, dragging: bool) -> None:
        source, picture = self._sources.get(name), self._pictures[name].picture
        was, self._pointer_was = self._pointer_was if dragging else (column, row), (column, row)
        if source and source.pointer and picture and self.state.lab.scene:
            self.state.demo_clock = None
            self.state.permit()
            pointer = view.Pointer(column, row, column - was[0], row - was[1])
            source.pointer(self.state.lab, picture, pointer)

    def _slide(self, column: int, row: int, dragging: bool) -> None:
        if not dragging:
            self._held_slider = self._readouts["run"].sliders.get(row)
        if slider := self._held_slider:
            self.state.demo_clock = None
            self.state.permit()
            self.state.lab.change({slider.name: slider.value_at(column)})


def _picture_sources(scene: Scene, width: int) -> dict[str, view.Pane]:
    """A lone picture takes the larger place, and a table needs the whole of a narrow panel."""
    large, small = scene.viewer.picture(scene), scene.viewer.history(scene)
    if large and not large.prints and width < _WIDTH_FOR_A_TABLE_BESIDE:
        small = None
    return dict(zip(("picture", "history"), filter(None, (large, small)), strict=False))
