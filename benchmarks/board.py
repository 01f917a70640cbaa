"""The teacher's board with 300 learners: how soon an answer shows, and the processor it takes.

One learner is real. The records of the others, who have done the whole course, are rewritten at
the rate of a busy class.
"""

import json
import os
import random
import select
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks.tables import ms, print_table
from benchmarks.terminal import GDTUI, Terminal
from gdtui.course.classroom.folder import create, deliver
from gdtui.course.classroom.membership import Membership
from gdtui.course.lessons.library import Course, open_course
from gdtui.course.progress import Progress
from gdtui.course.progress.report import class_record

LEARNERS = 300
SECONDS_BETWEEN_ACTIONS = 10  # of each learner
SECONDS_BETWEEN_ANSWERS = 2.3  # of the real learner; it drifts against the board's looks


def finished_records(course: Course) -> list[bytes]:
    progress = Progress(None)
    *earlier, last = course.lessons
    for lesson in earlier:
        for item in lesson.items:
            progress.answer(lesson.id, item.id, "7", right=False)
            progress.answer(lesson.id, item.id, "8", right=True)
    progress.visit(last.id, next(page.id for page in last.pages if page.items))
    record = class_record(course, progress, "")
    return [json.dumps(record | {"who": f"learner {n}"}).encode() for n in range(LEARNERS - 1)]


def watch(board: Terminal, seconds: float, act, until: str = "") -> float:
    """Reads the board's screen while the class acts. Returns when `until` shows."""
    began = due = time.perf_counter()
    while (now := time.perf_counter()) < began + seconds:
        while due <= now:
            act()
            due += SECONDS_BETWEEN_ACTIONS / LEARNERS
        if select.select([board], [], [], max(due - now, 0))[0]:
            board.stream.feed(board.read())
            if until and until in board.text:
                break
    return time.perf_counter() - began


def key_cost(course: Course, progress: Progress) -> float:
    """The time that a page turn spends in saving, at the pace of a held key."""
    lesson, costs = course.lesson(0), []
    for turn in range(60):
        began = time.perf_counter()
        progress.visit(lesson.id, lesson.pages[turn % 2].id)
        costs.append(time.perf_counter() - began)
        time.sleep(0.033)
    return median(costs)


def main(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GDTUI_STATE_DIR"] = f"{scratch}/state"
        create(folder := Path(scratch, "class"))
        course = open_course()
        records = finished_records(course)

        def act(number: int | None = None) -> None:
            number = random.randrange(len(records)) if number is None else number
            deliver(folder, b"%d" % number, records[number])

        for number in range(len(records)):
            act(number)
        progress = course.progress("real")
        alone = key_cost(course, progress)
        member = Membership(folder, course, progress)
        joined = key_cost(course, progress)
        lesson = course.lessons[-1]
        page = next(page for page in lesson.pages if page.items)
        progress.visit(lesson.id, page.id)

        with Terminal([GDTUI, "class", str(folder)]) as board:
            watch(board, 60, act, until=f"{LEARNERS} learners")
            process, delays = psutil.Process(board.process.pid), []
            began, used = time.perf_counter(), sum(process.cpu_times()[:2])
            for attempt in range(1, 4 if quick else 26):
                progress.answer(lesson.id, page.items[0].id, "1", right=False)
                delays.append(watch(board, 10, act, f" {attempt} tr"))
                watch(board, SECONDS_BETWEEN_ANSWERS - delays[-1], act)
            share = (sum(process.cpu_times()[:2]) - used) / (time.perf_counter() - began)
        member.close()
    print_table(
        (f"{LEARNERS} learners, with records of {len(records[0]) // 1000} kB", "measured"),
        [
            ("an answer reaches the board: median", ms(median(delays))),
            ("an answer reaches the board: slowest", ms(max(delays))),
            ("the board's share of one core", f"{share:.1%}"),
            ("saving a page turn, alone", f"{alone * 1e3:.2f} ms"),
            ("saving a page turn, in a class", f"{joined * 1e3:.2f} ms"),
        ],
    )
