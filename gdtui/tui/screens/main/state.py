"""What the main screen's commands act on: the lab, the lesson, and what the page allows."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal

from gdtui.common.errors import InputError
from gdtui.course.items.card import Card
from gdtui.course.study import Study
from gdtui.lab.lab import Lab
from gdtui.tui.screens.controller import Controller
from gdtui.tui.screens.editor.exercises import Exercises
from gdtui.tui.screens.main.reader import Reader

_WIDEST_TEXT, _WIDEST_ALONE = 68, 84
_WIDTH_FOR_BOTH = 76
# Cells that a pane's border and padding take across, and the bars and the border take down.
SIDES, _ENDS = 4, 4


class State(Controller):
    def __init__(self, lab: Lab, study: Study | None = None, is_demo: bool = False) -> None:
        super().__init__()
        self.lab, self.study, self.is_demo = lab, study, is_demo
        self.reader = Reader(study) if study else None
        self.exercises = Exercises(self, study)
        self.zoom: Literal["panel", "text"] | None = None
        # What the prompt for an answer takes from the foot of the lesson's pane.
        self.answer_rows = 0
        # When the demo's page was turned; None once someone has taken over.
        self.demo_clock: float | None = self.clock() if is_demo else None

    @property
    def in_course(self) -> Study:
        if self.study is None:
            raise InputError("That key is for lessons. Run gdtui on its own to take the course.")
        return self.study

    @cached_property
    def card(self) -> Card | None:
        """The open card. It is asked for many times between one action and the next."""
        return self.study.card if self.study else None

    def after_acting(self) -> None:
        self.__dict__.pop("card", None)

    @property
    def awaits_prediction(self) -> bool:
        return bool(self.study and self.study.awaits_prediction)

    @property
    def keeps_advice_back(self) -> bool:
        """Advice, limits and comparisons would give the open question or task away."""
        return bool(self.study and self.study.keeps_advice_back)

    def permit(self, readout: str | None = None) -> None:
        """Refuses to move the lab before a prediction, or by a readout that the page hides."""
        if self.awaits_prediction:
            raise InputError(
                "Predict first: answer the question, and then the panel is yours. "
                "To skip it, press . for the next page."
            )
        if readout in self.lab.setup.hide:
            raise InputError("That key comes later in the course.")

    def permitted(
        self, act: Callable[[], object], readout: str | None = None
    ) -> Callable[[], None]:
        def run() -> None:
            self.permit(readout)
            act()

        return run

    @property
    def text_width(self) -> int:
        """Of the lesson's pane, with its border."""
        width = self.size[0]
        if self.zoom == "text":
            return min(width, _WIDEST_ALONE)
        return min(max(width * 3 // 10 + 9, 24), width * 5 // 12, _WIDEST_TEXT)

    @property
    def text_edge(self) -> int:
        is_beside = self.study and not self.zoom and not self.is_demo
        return self.text_width if is_beside and self.size[0] >= _WIDTH_FOR_BOTH else 0

    def laid_out(self) -> Reader:
        """The reader as it will next be drawn, since several keys can come before a frame."""
        assert self.in_course and self.reader
        self.reader.lay_out(
            max(self.text_width - SIDES, 10), max(self.size[1] - _ENDS - self.answer_rows, 1)
        )
        return self.reader

    def show_text(self) -> None:
        self.zoom = None if self.zoom == "panel" else self.zoom
