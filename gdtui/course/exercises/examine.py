"""A learner's file against one exercise, from loading it to the verdict."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from gdtui.course.exercises import adam, backprop, newton, normal_equation, softmax, step
from gdtui.course.exercises.grader import Curves
from gdtui.course.exercises.linear_models import LINEAR, LOGISTIC
from gdtui.course.exercises.submission import Submission, SubmissionFault


class Examiner(Protocol):
    def check(self, submission: Submission) -> None:
        """Raises a SubmissionFault for the first thing that is wrong."""

    def curves(self, submission: Submission) -> Curves | None: ...


EXAMINERS: dict[str, Examiner] = {
    "step": step,
    "linear": LINEAR,
    "normal-equation": normal_equation,
    "newton": newton,
    "logistic": LOGISTIC,
    "adam": adam,
    "softmax": softmax,
    "backprop": backprop,
}


class Assessment(NamedTuple):
    diagnosis: str | None
    message: str


class Examination:
    def __init__(self, name: str, path: Path) -> None:
        self._examiner = EXAMINERS[name]
        self._submission = Submission(path)

    @np.errstate(all="ignore")
    def assess(self) -> Assessment:
        submission = self._submission
        try:
            submission.load()
            self._examiner.check(submission)
        except SubmissionFault as fault:
            so_far = f"{_are_right(submission.right)}\n" if submission.right else ""
            return Assessment(fault.diagnosis, so_far + fault.message + self._about_printing())
        return Assessment(None, f"Passed. {_are_right(submission.right)}{self._about_printing()}")

    @np.errstate(all="ignore")
    def curves(self) -> Curves | None:
        try:
            return self._examiner.curves(self._submission)
        except (SubmissionFault, ValueError):  # it does not run, or does not return a w
            return None

    def _about_printing(self) -> str:
        line = self._submission.printing_line
        if not line:
            return ""
        return f"\n\nLine {line} prints. The grader hides that; run the file yourself to see it."


def _are_right(names: list[str]) -> str:
    *others, last = names
    return f"Your {', '.join(others)} and {last} are right." if others else f"Your {last} is right."
