"""Reading lessons, marking answers and drawing drills, in processor time."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.tables import ms, print_table
from gdtui.course.items import read_item
from gdtui.course.lessons.lesson import read_lesson
from gdtui.course.lessons.library import open_course
from gdtui.course.practice.drills import TOPICS
from gdtui.course.practice.schedule import kinds_named
from gdtui.course.practice.session import draw_drill

PAGE = '## Page {0}\n\n- Some *words*.\n\n```question\nid = "q{0}"\nask = "?"\nanswer = 1\n```\n\n'
LOGISTIC = {"of": "-y ln(p) - (1-y) ln(1-p)", "by": "w", "where": {"p": "sigmoid(w x + b)"}}


def timed(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def jobs(folder: Path, repeats: int) -> Iterator[tuple[str, list[Callable[[], object]]]]:
    yield "read a shipped lesson", [partial(read_lesson, path) for path in open_course().paths]
    for pages in (1000, 10_000):
        path = folder / f"{pages}.md"
        path.write_text("".join(map(PAGE.format, range(pages))), "utf-8")
        yield f"read a lesson of {pages:,} pages", [partial(read_lesson, path)]
    answers = {
        "a number": ({"answer": 1e6}, "about 1,000,000"),
        "a right formula": (LOGISTIC, "(p - y) x"),
        "a wrong formula, trying every slip": (LOGISTIC, "p^3 + x"),
    }
    for name, (keys, typed) in answers.items():
        question = read_item("question", {"id": "q", "ask": "?"} | keys)
        yield f"mark {name}", [partial(question.judge, typed)] * repeats
    for topic in TOPICS:
        draws = [partial(draw_drill, kind, Random(0)) for kind in kinds_named(topic)]
        yield f"draw a `{topic}` drill", draws * repeats


def main(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        every = jobs(Path(folder), 3 if quick else 20)
        measured = ((name, list(map(timed, works))) for name, works in every)
        rows = ([name, ms(median(took)), ms(max(took))] for name, took in measured)
        print_table(["work", "median", "worst"], rows)
