"""The main screen's controller: its keys, and what time does to a run that is playing."""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from gdtui.common.errors import InputError
from gdtui.course.study import Study
from gdtui.lab.lab import Lab
from gdtui.tui.screens.actions import THIS_PAGE, Action, action_for
from gdtui.tui.screens.main import contents, exports, problem, settings, table
from gdtui.tui.screens.main.answers import Answering
from gdtui.tui.screens.main.state import State

if TYPE_CHECKING:
    from gdtui.course.classroom.membership import Membership

# Seconds. Timers are a little late, so this gives about 30 frames a second.
_SHORTEST_FRAME = 0.03


class Session(State):
    screen = "gdtui.tui.screens.main.screen:MainScreen"

    def __init__(self, lab: Lab, study: Study | None = None, is_demo: bool = False) -> None:
        super().__init__(lab, study, is_demo)
        self.membership: Membership | None = None
        self.answering = Answering(self)
        self._lab_actions = table.lab_actions(self)
        self._lesson_actions = table.lesson_actions(self, self.answering)
        self._table = [*(self._lesson_actions if study else ()), *self._lab_actions]
        self._by_key = {key: action for action in self._table for key in action.keys.split()}
        self._in_footer = cache(self._make_featured)
        self._watched_place: tuple[int, int] | None = None
        # When the last step of play was due, and when it was taken.
        self._play_clock: float | None = None
        self._played_at = 0.0

    def start(self) -> None:
        self.lab.worker.wake = self.wake
        if self.membership:
            self.membership.on_change = self.wake

    def close(self) -> None:
        self.exercises.close()
        if self.study:
            self.study.progress.flush()
        if self.membership:
            self.membership.close()
            if self.membership.state != "joined":
                self.parting_words.append(self.membership.advice)

    # Keys

    def actions(self) -> list[Action]:
        scene, card = self.lab.scene, self.card
        first = self._featured(table.card_features(self))
        if card and card.many:
            first.insert(
                0, Action("space", "Tick or clear a choice", self.answering.tick_option, "tick")
            )
        own = table.view_actions(self, scene) if scene else []
        if scene and not self.awaits_prediction:
            first += table.renamed_by_view(scene, self._by_key)
        last = self._featured([("." if card or self.is_demo else "enter", "next", "")])
        return [*own, *first, *self._featured(table.lab_features(self)), *last, *self._table]

    def _featured(self, features: list[table.Feature]) -> list[Action]:
        by_key = {feature[0]: feature for feature in features if feature[0] in self._by_key}
        return [*map(self._in_footer, by_key.values())]

    def _make_featured(self, feature: table.Feature) -> Action:
        key, word, label = feature
        action = self._by_key[key]
        return action._replace(footer=word, label=label, group=action.group if word else THIS_PAGE)

    def commands(self) -> list[Action]:
        lessons = contents.lesson_commands(self) if self.study else []
        others = (module.commands(self) for module in (settings, exports, problem))
        return [*(action for actions in others for action in actions), *lessons]

    def take_key(self, key: str) -> bool:
        self.lab.collect()
        if key in ("q", "ctrl+c", "ctrl+l", "ctrl+z"):
            return False
        if self.study and self.is_too_small:
            return True  # An answer given blind would stay on the record.
        if self.demo_clock is not None:
            self.demo_clock, self.lab.playing = None, False
            if key in (" ", "enter"):
                return True
        if self.study:
            return self.answering.take_key(key)
        if action_for(key, self._lesson_actions) and not action_for(key, self.actions()):
            assert self.in_course
        return False

    def must_wait(self, key: str) -> bool:
        """While a page's first run is being made, keys for it are kept."""
        is_opening = self.lab.scene is None and self.lab.worker.busy
        return is_opening and action_for(key, self._lab_actions) is not None

    def cancel(self) -> None:
        if self.job:
            super().cancel()
        elif self.lab.worker.busy:
            self.lab.cancel()

    def after_acting(self) -> None:
        """The open task is judged on whatever came of the action."""
        if study := self.study:
            with suppress(InputError):
                study.judge()
            self.notice = self.notice or study.progress.take_notice() or ""
            if (place := (study.lesson_index, study.page_index)) != self._watched_place:
                self._watched_place = place
                lesson = [] if study.course.is_shipped else [study.course.paths[place[0]]]
                self.watch([*lesson, *self.exercises.files], self._take_save)
        super().after_acting()
        playing = self.lab.playing and not self.dialog and not self.awaits_prediction
        self._play_clock = (self._play_clock or self.clock()) if playing else None

    def _take_save(self) -> None:
        if not self.in_course.course.is_shipped:
            self.in_course.reload()
        self.exercises.on_save()

    # Time

    @property
    def progress(self) -> tuple[str, float] | None:
        if self.job or not self.lab.worker.busy:
            return super().progress
        doing, fraction = self.lab.worker.progress or ("Working", 0.0)
        # The panel still shows the run before, so this tells where the keys have got to.
        return f"{doing}: {awaited}" if (awaited := self.lab.awaited) else doing, fraction

    def wait(self) -> float | None:
        due = []
        if self._play_clock is not None and not self.lab.worker.busy:
            step_due = self._play_clock + 1 / self.lab.setup.speed
            due.append(max(step_due, self._played_at + _SHORTEST_FRAME))
        if self.demo_clock is not None and self.study:
            due.append(self.demo_clock + self.study.page.setup.seconds)
        return max(min(due) - self.clock(), 0) if due else None

    def tick(self) -> None:
        self.lab.collect()
        self._play()
        self._run_demo()

    def _play(self) -> None:
        if self._play_clock is None or not self.lab.playing or self.lab.worker.busy:
            return
        speed, now = self.lab.setup.speed, self.clock()
        # A late frame takes several steps, so play keeps its pace; after a long stall it does not.
        self._play_clock = max(self._play_clock, now - max(1.0, 1 / speed))
        if steps := int((now - self._play_clock) * speed + 1e-6):
            self._play_clock, self._played_at = self._play_clock + steps / speed, now
            self.lab.advance(steps)

    def _run_demo(self) -> None:
        if self.demo_clock is None or not self.study:
            return
        if self.clock() >= self.demo_clock + self.study.page.setup.seconds:
            self.demo_clock = self.clock() if self.study.turn_page(1) else None
            self._play_clock = None
