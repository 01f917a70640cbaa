"""The course as a whole: moving through it, its contents and its ending."""

from functools import partial

from gdtui.common.errors import InputError
from gdtui.course.lessons.library import SHORT_CLASS
from gdtui.text.lines import Line, columns, fit, width_of
from gdtui.text.markdown import one_line
from gdtui.text.palette import BLUE, BORDER, FAINT, GOOD, TEAL
from gdtui.tui.screens.actions import Action
from gdtui.tui.screens.dialogs import Menu, Option
from gdtui.tui.screens.main.state import State

_LONGEST_TITLE = 46
_BAR_CELLS = 6


def turn_page(state: State, by: int) -> None:
    _turned(state, by, state.in_course.turn_page(by))


def turn_lesson(state: State, by: int) -> None:
    _turned(state, by, state.in_course.turn_lesson(by))


def _turned(state: State, by: int, moved: bool) -> None:
    if not moved and by > 0 and not state.is_demo:
        show_ending(state)
    elif not moved:
        raise InputError("This is the end." if by > 0 else "This is the beginning.")


def lesson_commands(state: State) -> list[Action]:
    study = state.in_course
    action = partial(Action, "", group="Lesson")
    return [
        action(f"{n + 1} {one_line(each.title)}", partial(study.open, n), meaning=each.id)
        for n, each in enumerate(study.course.outlines)
    ]


def show_contents(state: State) -> None:
    study = state.in_course
    study.progress.refresh()
    course, options, cursor = study.course, list[Option](), 0
    titles: list[Line] = [[(one_line(lesson.title), "")] for lesson in course.outlines]
    room = min(max(map(width_of, titles)), _LONGEST_TITLE, state.size[0] - 30)
    for index, lesson in enumerate(course.outlines):
        if part := course.parts.get(index):
            heading = Option([(one_line(part), f"bold {BLUE}")])
            options += [Option([]), heading] if options else [heading]
        done, total = study.progress.tally(lesson)
        begun = done or study.progress.visited(lesson.id)
        mark = ("✓", GOOD) if begun and done == total else ("◐" if begun else "○", FAINT)
        star = "*" if course.is_shipped and lesson.id in SHORT_CLASS else " "
        label = [mark, (f" {index + 1:2}{star} ", ""), *fit(titles[index], room)]
        cursor = len(options) if index == study.lesson_index else cursor
        options.append(Option(label + _tally(done, total), partial(study.open, index)))
    options.append(Option([]))
    if course.is_shipped:
        short = "The 40-minute class: only the lessons marked *"
        route = "The whole course again" if study.route else short
        options.append(Option([(route, "")], study.toggle_short_class))
    options.append(Option([("What to revisit", "")], partial(show_ending, state)))
    options.append(Option([("Start over…", "")], partial(_confirm_start_over, state)))
    state.dialog = Menu("Contents", options, cursor, closers="t")


def _tally(done: int, total: int) -> Line:
    if not total:
        return []
    filled = done * _BAR_CELLS // total
    bar = [("  " + "━" * filled, TEAL), ("─" * (_BAR_CELLS - filled), BORDER)]
    return [*bar, (f"{f'{done}/{total}':>6}", FAINT)]


def _confirm_start_over(state: State) -> None:
    study = state.in_course

    def start_over() -> None:
        study.progress.start_over()
        study.open(0)

    options = [
        Option([("No, keep my progress", "")], lambda: None),
        Option([("Yes, forget every answer in this course", "")], start_over),
    ]
    state.dialog = Menu("Start over?", options)


def show_ending(state: State) -> None:
    from gdtui.course.progress.report import to_revisit

    study, picks, table = state.in_course, [], []
    for lesson, page, _, why in to_revisit(study.course.lessons, study.progress):
        if study.on_route(lesson.id):
            index = study.course.ids.index(lesson.id)
            table.append([f"{index + 1:2} {lesson.id[:16]}", one_line(page.title)[:30], why])
            picks.append(partial(study.open, index, lesson.pages.index(page)))
    rows = zip(columns(table, left=3), picks, strict=True)
    finished = "Nothing: you did it all, unaided. Now try gdtui lab on your data."
    options = [Option([(row, "")], pick) for row, pick in rows]
    state.dialog = Menu("What to revisit", options or [Option([(finished, GOOD)])])
