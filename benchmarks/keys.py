"""Every key on every shipped page, every view and every page turn, against the step key.

Thousands of presses are timed, so this runs in one process, from the key to the frame's bytes.
No work goes to a thread, so each figure is the time to the finished picture.
"""

import gc
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from benchmarks.tables import ms, print_table, times
from gdtui.course.lessons.library import open_course
from gdtui.course.progress import Progress
from gdtui.course.study import Study
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.lab.lab import Lab
from gdtui.tui.screens.main.session import Session
from tests.learner import InSession, in_lab

SIZES = [(80, 24), (240, 70)]
WORST_PAGES = 8
# These leave the app or the page, or run the grader, which is timed as a command.
_NOT_TIMED = {"q", "ctrl+l", "ctrl+z", ".", ",", "]", "[", "enter", "g"}

# What was done, where, and the seconds that it took.
Timing = tuple[str, str, float]


def timed(learner: InSession, act: Callable[[], object]) -> float:
    def act_and_paint() -> None:
        nonlocal seconds
        began = time.thread_time()
        with learner.session.acting():
            act()
        learner.session.advance()
        learner.app.show_frame()
        seconds = time.thread_time() - began

    seconds = 0.0
    learner.look()
    learner.call(act_and_paint)
    return seconds


def time_course(size: tuple[int, int], every: int) -> Iterator[Timing]:
    course = open_course()
    study = Study(course, Progress(None), Lab())
    study.open(0)
    session = Session(study.lab, study)
    learner = InSession(session, size)
    # The dialogs' widgets are mounted once, by the first key that needs them.
    learner.press("?<escape>")
    firsts = {action.keys.split()[0] for action in session.all_actions() if action.keys}
    keys = [key.replace("space", " ") for key in sorted(firsts - _NOT_TIMED)]
    places = [(i, p) for i, lesson in enumerate(course.lessons) for p in range(len(lesson.pages))]
    for lesson, page in places[::every]:
        where = f"{course.ids[lesson]}:{page + 1}"
        yield "page", where, timed(learner, partial(study.open, lesson, page))
        while study.awaits_prediction:
            study.progress.solve(study.lesson.id, study.active.id)
        # That view's step key runs a stopwatch on purpose.
        for key in keys if study.lab.setup.view != "cost" else ():
            learner.press("Rnn")
            yield key, where, timed(learner, partial(session.press, key))
            session.dialog = session.zoom = None
            if key in ("u", "T"):
                learner.press(key)
    learner.close()


def time_views(size: tuple[int, int], every: int) -> Iterator[Timing]:
    for problem in list(BUILT_IN)[::every]:
        learner = in_lab(problem, size)
        lab = learner.lab
        for view in lab.views(comparisons=True):
            lab.restore()
            yield f"open {view}", problem, timed(learner, partial(lab.show, view=view))
            steps = [timed(learner, partial(learner.session.press, "n")) for _ in range(5)]
            yield f"step in {view}", problem, median(steps)
        learner.close()


def worst_first(timings: list[Timing], step: float) -> list[list[str]]:
    grouped = defaultdict(list)
    for what, where, seconds in timings:
        grouped[what].append((seconds, where))
    rows = []
    for what, own in sorted(grouped.items(), key=lambda pair: max(pair[1]), reverse=True):
        (worst, where), usual = max(own), median(seconds for seconds, _ in own)
        slow = sum(seconds > 3 * step for seconds, _ in own)
        name = "space" if what == " " else what
        rows.append(
            [f"`{name}`", ms(usual), ms(worst), times(worst / step), where, f"{slow} of {len(own)}"]
        )
    return rows


def main(quick: bool) -> None:
    gc.freeze()
    every = 9 if quick else 1
    columns = ["median", "worst", "worst ÷ step", "where", "over 3× the step"]
    for size in SIZES:
        course = list(time_course(size, every))
        step = median(seconds for what, _, seconds in course if what == "n")
        keys = [timing for timing in course if timing[0] != "page"]
        quick_keys = sum(seconds <= 3 * step for _, _, seconds in keys) / len(keys)
        print(
            f"At {size[0]}×{size[1]} the step key takes {ms(step)} on the median page, and "
            f"{quick_keys:.1%} of {len(keys):,} presses take at most three times that.\n"
        )
        print_table(["key", *columns], worst_first(keys, step))
        print_table(["view", *columns], worst_first(list(time_views(size, every)), step))
        pages = sorted(((s, where) for what, where, s in course if what == "page"), reverse=True)
        shown = [*pages[:WORST_PAGES], (pages[len(pages) // 2][0], f"median of {len(pages)}")]
        rows = [[where, ms(seconds), times(seconds / step)] for seconds, where in shown]
        print_table(["opening a page", "time", "÷ step"], rows)
