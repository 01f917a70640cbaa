"""A task: the learner changes the run until it meets every condition of a goal."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from gdtui.common.errors import InputError
from gdtui.course.items.card import Card, Note
from gdtui.course.items.conditions import Condition, as_condition
from gdtui.course.items.item import Item, Marking, Situation
from gdtui.course.items.pins import changed_pin, changes
from gdtui.course.lessons.fields import BadKey, read_fields
from gdtui.course.lessons.quoted import PageRun
from gdtui.lab.setup import END, Setup, as_table, as_text, list_of
from gdtui.settings import DEFINITIONS, spelled
from gdtui.settings.readers import one_of

if TYPE_CHECKING:
    from gdtui.lab.scene import Scene

_STEPS_TRIED = (*range(12), 20, 50, 100, 1000, END)


def _as_setting(value: object) -> str:
    if (name := str(value).lower()) == "problem" or name in DEFINITIONS:
        return name
    return str(one_of("problem", *DEFINITIONS)(value))


@dataclass(frozen=True, kw_only=True)
class Task(Item):
    kind: ClassVar[str] = "task"
    takes_answers: ClassVar[bool] = False

    goal: tuple[Condition, ...]
    free: tuple[str, ...] = ()
    # Keys of a lab block that meet the goal.
    solved_by: Mapping[str, Any]

    @classmethod
    def parse(cls, values: Mapping[str, Any], line: int, setup: Setup) -> Self:
        read = read_fields(
            values,
            {"id": as_text, "do": as_text, "goal": list_of(as_condition), "solution": as_table},
            free=list_of(_as_setting),
            why=as_text,
            hints=list_of(as_text),
        )
        if not read["goal"]:
            raise BadKey("goal", "goal: it needs at least one comparison.")
        try:
            setup.changed(read["solution"], "solution.")
        except InputError as error:
            raise BadKey("solution", str(error)) from None
        return cls(line=line, prompt=read.pop("do"), solved_by=read.pop("solution"), **read)

    def is_met(self, page: Setup, scene: "Scene") -> bool:
        if scene.refusal or changed_pin(self.free, page, scene):
            return False
        return all(condition.holds(scene) for condition in self.goal)

    def judge_run(self, page: Setup, scene: "Scene") -> Marking:
        return Marking(changes(page, scene.setup), self.is_met(page, scene))

    def solved_setup(self, page: Setup) -> Setup:
        return page.changed(self.solved_by)

    def solution(self, given: str = "") -> str:
        def said(name: str, value: object) -> str:
            value = tuple(value) if isinstance(value, list) else value
            if name == "step":
                return "run to the end" if value == "end" else f"go to step {value}"
            value = float(f"{value:.6g}") if isinstance(value, float) else value
            return f"{'α' if name == 'alpha' else name} = {spelled(value).replace(',', ', ')}"

        steps = "; ".join(said(*setting) for setting in self.solved_by.items())
        return f"One way: {steps}. {self.why}".strip()

    def show(self, situation: Situation) -> Card:
        card, scene = super().show(situation), situation.scene
        if situation.record.state == "solved":
            card = replace(card, notes=(Note("right", self.why or "Done."),))
        try:
            goals = tuple(condition.shown(scene, self.prompt) for condition in self.goal)
            warning = self._warning(situation, scene) if scene else ""
        except InputError as error:  # Another problem may not have the parameter that is named.
            goals = tuple(condition.shown(None, self.prompt) for condition in self.goal)
            warning = f"{error} Press `R` to put the page back."
        notes = (*card.notes, Note("warning", warning)) if warning else card.notes
        return replace(card, conditions=goals, notes=notes)

    def _warning(self, situation: Situation, scene: "Scene") -> str:
        if not situation.record.done:
            pin = changed_pin(self.free, situation.setup, scene)
            return (
                f"This task is not about changing {pin}. Press `R` to put it back." if pin else ""
            )
        if not self.is_met(situation.setup, scene):
            return "The tick is for an earlier run. The run in the panel does not meet this task."
        return ""

    def check(self, run: PageRun) -> None:
        from gdtui.course.items.blind_presses import blind_presses

        page, build = run.setup, run.builder.build
        solved = build(self.solved_setup(page))
        if pinned := changed_pin(self.free, page, solved):
            raise InputError(f"The solution changes {pinned}, which is not listed in 'free'.")
        for condition in self.goal:
            if not condition.holds(solved):
                stepping = "" if solved.step else ' It takes no step: add step = "end" to it.'
                raise InputError(
                    f"The solution fails '{condition}': "
                    f"{condition.reading} is {condition.now(solved)}.{stepping}"
                )
        if self.is_met(page, build(page)):
            raise InputError("The task passes untouched.")
        steps = _STEPS_TRIED if solved.setup.settings != page.settings else ()
        if any(self.is_met(page, build(replace(page, step=step))) for step in steps):
            raise InputError("The task passes by stepping alone, with no setting changed.")
        last_step = min(condition.last_step for condition in self.goal)
        for presses, scene in blind_presses(run, self.free, last_step):
            if self.is_met(page, scene):
                raise InputError(
                    f"The task passes by {presses}, with no thought. "
                    "Ask for something that must be worked out, or that needs two changes."
                )
