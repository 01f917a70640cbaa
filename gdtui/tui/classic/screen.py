"""Puts the title, the lesson, the panel and the keys together as one frame of lines."""

from typing import TYPE_CHECKING

from gdtui.course.model import Page
from gdtui.lab.scene import Scene
from gdtui.text import shown
from gdtui.text.lines import Line, block, fit, spread, width_of, wrap
from gdtui.text.palette import BAD, FAINT, KEY
from gdtui.tui.classic.overlays import key_hints, message_lines
from gdtui.tui.classic.panel import Panel
from gdtui.tui.classic.reader import prose
from gdtui.tui.classic.readouts import Manner

if TYPE_CHECKING:
    from gdtui.tui.classic.session import Session

LEAST_SIZE = (60, 18)
_WIDEST_TEXT = 76
_MOST_DOTS = 12
_BAR = 12


class Screen:
    """Keeps the last panel, so that a key which only moves the text draws no chart."""

    def __init__(self, session: "Session") -> None:
        self.session = session
        self.panel: Panel | None = None
        self.panel_corner = (0, 0)

    def text_width(self) -> int:
        width = self.session.size[0]
        if self.session.zoom == "text":
            return max(min(width - 3, _WIDEST_TEXT), 10)
        return min(max(width * 2 // 5 - 1, 24), _WIDEST_TEXT - 12)

    @property
    def is_too_small(self) -> bool:
        return self.session.size[0] < LEAST_SIZE[0] or self.session.size[1] < LEAST_SIZE[1]

    def frame(self) -> list[Line]:
        width, height = self.session.size
        if self.is_too_small:
            need = (
                f"The window is too small: {width}x{height}. gdtui needs {LEAST_SIZE[0]}x"
                f"{LEAST_SIZE[1]}, and is best from 80x24. Enlarge it, or press q to quit."
            )
            return block(wrap([(need, "")], width), width, height)
        self.panel = None if self.session.zoom == "text" else self.panel
        lines = [self._title(width), *self._body(width, height - 2), self._keys(width)]
        over = [fit(line, width) for line in self._over(width, height - 1)]
        return lines[: height - len(over)] + over

    def _title(self, width: int) -> Line:
        session, study = self.session, self.session.study
        if study is None:
            scene = session.lab.scene
            view = [("view ", FAINT), (f"{scene.view} ", "")] if scene else []
            return spread(
                [(" gdtui ", KEY), (f" lab  {session.lab.setup.problem}", "")], view, width
            )
        lessons, pages = len(study.course.paths), study.lesson.pages
        where = "demo" if session.is_demo else f"lesson {study.lesson_index + 1}/{lessons}"
        title = prose(study.lesson.title, 10 * width, "bold")
        left: Line = [(" gdtui ", KEY), (f" {where}  ", ""), *(title[0] if title else [])]
        right: Line = [(f" page {study.page_index + 1}/{len(pages)} ", "")]
        for index, page in enumerate(pages if len(pages) <= _MOST_DOTS else ()):
            done = all(study.record(item).done for item in page.items)
            mark = "●" if done and (page.items or index <= study.page_index) else "○"
            right.append((mark, BAD if index == study.page_index else FAINT))
        right.append((" ", ""))
        route: Line = [("  short class ", FAINT)]
        if study.route and width_of(left + route + right) <= width:
            right = route + right
        return spread(left, right, width)

    def _body(self, width: int, height: int) -> list[Line]:
        session = self.session
        if session.reader is None or session.zoom == "panel":
            return [[(" ", ""), *line, (" ", "")] for line in self._lab(width - 2, height, (1, 1))]
        if session.is_demo and session.zoom is None and (demo := self._captioned(width, height)):
            return demo
        room = self.text_width()
        session.reader.lay_out(room, height)
        text = session.reader.visible()
        text += block([], room, height - len(text))
        bar = self._scrollbar(height)
        if session.zoom == "text":
            return [fit([(" ", ""), *a, b], width) for a, b in zip(text, bar, strict=True)]
        panel = self._lab(width - room - 4, height, (room + 4, 1))
        rows = zip(text, bar, panel, strict=True)
        return [[(" ", ""), *left, edge, (" ", ""), *right] for left, edge, right in rows]

    def _scrollbar(self, height: int) -> list[tuple[str, str]]:
        reader = self.session.reader
        assert reader
        bar = [(shown(" │"), FAINT)] * height
        if reader.top:
            bar[0] = (shown(" ▲"), KEY)
        if reader.has_more:
            bar[-1] = (shown(" ▼"), KEY)
        return bar

    def _captioned(self, width: int, height: int) -> list[Line] | None:
        """A demo's words go above the panel, where a room can read them, unless they are many."""
        study = self.session.in_course

        def caption(page: Page) -> list[Line]:
            words = "\n\n".join(part for part in page.parts if isinstance(part, str)).strip()
            stop = "" if page.title.endswith((".", "?", "!")) else "."
            gap = " " if words[:1].isalpha() else "\n\n"
            return prose(f"**{page.title}{stop}**{gap}{words}", width - 2)

        if len(own := caption(study.page)) > height // 3:
            return None
        lengths = (len(caption(page)) for page in study.lesson.pages)
        rows = max(length for length in lengths if length <= height // 3)
        lines = block(own, width - 2, rows)
        lines.append(fit([("─" * (width - 2), FAINT)], width - 2))
        lines += self._lab(width - 2, height - rows - 1, (1, rows + 2))
        return [[(" ", ""), *line, (" ", "")] for line in lines]

    def _lab(self, width: int, height: int, corner: tuple[int, int]) -> list[Line]:
        session, lab, study = self.session, self.session.lab, self.session.study
        if lab.scene is None:
            self.panel = None
            said = (
                message_lines(lab.failure, BAD, width) if lab.failure else [[("Loading…", FAINT)]]
            )
            return block([[], *said], width, height)
        manner = Manner(
            width,
            height,
            session.dots,
            lab.playing,
            advice=not (study and study.keeps_advice_back),
            verdict=not (study and study.awaits_prediction),
            notes=study is None or lab.setup.problem != lab.original.problem,
            alone=study is None,
        )
        if not (self.panel and self.panel.scene is lab.scene and self.panel.manner == manner):
            self.panel = Panel(lab.scene, manner)
        self.panel_corner = corner
        return self.panel.lines

    def _keys(self, width: int) -> Line:
        """The keys that matter here. Those named last give way first on a narrow screen."""
        session, study, scene = self.session, self.session.study, self.session.lab.scene
        if session.demo_clock:
            return fit([(" Playing by itself. Any key takes over; q quits.", FAINT)], width)
        item = study.card if study else None
        wanted = [("↓", "more")] if session.reader and session.reader.has_more else []
        if item and (item.options or item.entry):
            wanted += [("↑/↓", "choose")] if item.options and not wanted else []
            wanted += [("enter", "answer")]
        wanted += [("h", "hint")] if item and item.has_hint else []
        wanted += [("g", "exercise")] if study and study.exercise else []
        if scene and not (study and study.awaits_prediction):
            wanted += _lab_keys(scene, advice=not (study and study.keeps_advice_back))
        wanted += (
            [("t", "contents")] if study else [("o", "open"), ("c", "settings"), ("x", "export")]
        )
        always = [*([(".", "next")] if study else []), ("?", "keys"), ("q", "quit")]
        while width_of(key_hints(wanted + always)) > width and wanted:
            wanted.pop()
        return fit(key_hints(wanted + always), width)

    def _over(self, width: int, height: int) -> list[Line]:
        session = self.session
        if session.overlay:
            return session.overlay.lines(width, height)
        if session.notice:
            return message_lines(session.notice, "bold", width)[:height]
        if progress := session.progress:
            doing, fraction = progress
            filled = round(min(max(fraction, 0), 1) * _BAR)
            bar: Line = [(" " + "█" * filled, KEY), ("░" * (_BAR - filled), FAINT)]
            return [[*bar, (f" {doing} ", ""), *key_hints([("esc", "cancel")])]]
        return []


def _lab_keys(scene: Scene, advice: bool) -> list[tuple[str, str]]:
    special = {
        "guess": [("←/→", "move"), ("+/-", "stride"), ("w", "type")],
        "compass": [("←/→", "turn")],
        "cost": [("n", "time the next")],
        "check": [("G", "type a gradient")],
    }
    if scene.view in special:
        return special[scene.view]
    if scene.setup.settings.steps == 0:
        return [("H/L J/K" if scene.window[2:] else "H/L", "move"), ("w", "type"), ("v", "view")]
    advice = advice and scene.shows("verdict")
    keys = [("n", "step"), ("space", "play")]
    keys += [("+/-", "α")] if scene.shows("alpha") and scene.run.method != "lstsq" else []
    keys += [("f", "fix")] if advice and scene.verdict.fix and not scene.rivals else []
    keys += [("m", "method")] if scene.shows("method") else []
    return [*keys, ("v", "view"), ("r", "rewind"), ("e", "end"), ("z", "zoom")]
