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
from gdtui.course.library import open_course
from gdtui.course.progress import Progress
from gdtui.course.study import Study
from gdtui.inputs.catalogue import BUILT_IN
from gdtui.lab.lab import Lab
from gdtui.lab.setup import Setup
from gdtui.tui.keys import GROUPS
from gdtui.tui.terminal.painter import changes
from gdtui.tui.session import Session

SIZES = [(80, 24), (240, 70)]
WORST_PAGES = 8
# These leave the app or the page, or run the grader, which is timed as a command.
_NOT_TIMED = {"q", "ctrl+l", "ctrl+z", ".", ",", "]", "[", "enter", "g"}
KEYS = [b.keys[0] for group in GROUPS.values() for b in group if b.keys[0] not in _NOT_TIMED]

# What was done, where, and the seconds that it took.
Timing = tuple[str, str, float]


def timed(session: Session, act: Callable[[], object]) -> float:
    before = session.frame()
    began = time.thread_time()
    act()
    session.tick()
    changes(before, session.frame(), 256)
    return time.thread_time() - began


def time_course(size: tuple[int, int], every: int) -> Iterator[Timing]:
    course = open_course()
    study = Study(course, Progress(None), Lab())
    study.open(0)
    session = Session(study.lab, study)
    session.size = size
    places = [(i, p) for i, lesson in enumerate(course.lessons) for p in range(len(lesson.pages))]
    for lesson, page in places[::every]:
        where = f"{course.ids[lesson]}:{page + 1}"
        yield "page", where, timed(session, partial(study.open, lesson, page))
        while study.awaits_prediction and (question := study.active):
            study.progress.solve(study.lesson.id, question.id)
        # That view's step key runs a stopwatch on purpose.
        for key in KEYS if study.lab.setup.view != "cost" else ():
            for earlier in "Rnn":
                session.press(earlier)
            yield key, where, timed(session, partial(session.press, key))
            session.overlay = session.zoom = None
            if key == "u":
                session.press(key)


def time_views(size: tuple[int, int], every: int) -> Iterator[Timing]:
    for problem in list(BUILT_IN)[::every]:
        lab = Lab()
        lab.open(Setup(problem=problem))
        session = Session(lab)
        session.size = size
        for view in lab.views(comparisons=True):
            lab.restore()
            yield f"open {view}", problem, timed(session, partial(lab.show, view=view))
            steps = [timed(session, partial(session.press, "n")) for _ in range(5)]
            yield f"step in {view}", problem, median(steps)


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
