"""A learner's file against one exercise, from loading it to the verdict."""

import math
from dataclasses import replace
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gdtui.course.exercises.catalogue import EXERCISES
from gdtui.course.exercises.grader import Curves
from gdtui.course.exercises.grading.run_trial import run_trial
from gdtui.course.exercises.grading.submission import Submission, SubmissionFault
from gdtui.course.exercises.grading.trial import Call, Examiner, fresh


class Assessment(NamedTuple):
    diagnosis: str | None
    message: str


class Examination:
    def __init__(self, name: str, path: Path) -> None:
        module = import_module(f"gdtui.course.exercises.shipped.{EXERCISES[name].module}")
        self._examiner: Examiner = module.EXAMINER
        self._submission = Submission(path)
        self._convention = 1.0  # If their loss has a ½ in it, so must all that comes after it.

    @np.errstate(all="ignore")
    def assess(self) -> Assessment:
        right: list[str] = []
        try:
            self._submission.load()
            for trial in self._examiner.trials:
                # A function that has two trials is not right until it has passed both.
                right = [name for name in right if name != trial.function]
                self._convention *= run_trial(
                    self._submission, replace(trial, chosen=self._convention)
                )
                right.append(trial.function)
        except SubmissionFault as fault:
            so_far = f"{_are_right(right)}\n" if right else ""
            return Assessment(fault.diagnosis, f"{so_far}{fault}{self._about_printing()}")
        return Assessment(None, f"Passed. {_are_right(right)}{self._about_printing()}")

    @np.errstate(all="ignore")
    def curves(self) -> Curves | None:
        if not (losses := self._examiner.losses):
            return None

        def curve(call: Call) -> list[float]:
            values = (self._convention * np.asarray(loss).item() for loss in losses(call))
            return list(takewhile(math.isfinite, values))

        try:
            theirs = curve(lambda trial, case: self._submission.call(trial.function, fresh(case)))
        except (SubmissionFault, ValueError):  # it does not run, or does not return a w
            return None
        return theirs, curve(lambda trial, case: trial.answer(case, self._convention))

    def _about_printing(self) -> str:
        line = self._submission.printing_line
        if not line:
            return ""
        return f"\n\nLine {line} prints. The grader hides that; run the file yourself to see it."


def _are_right(names: list[str]) -> str:
    *others, last = names
    return f"Your {', '.join(others)} and {last} are right." if others else f"Your {last} is right."
