"""A lesson as plain text, with its runs as tables, for pipes and screen readers."""

from collections.abc import Iterator
from dataclasses import replace

from rich.cells import cell_len

from gdtui.common.errors import InputError
from gdtui.course.lessons.model import Lesson, Page
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.captions import settings_caption
from gdtui.lab.setup import END, VIEWS, Setup
from gdtui.text.lines import columns, plain, wrap
from gdtui.text.markdown import render


def transcript(lesson: Lesson, pages: tuple[Page, ...], width: int) -> Iterator[str]:
    """Answers come last, so that a reader can try each question first."""
    if faults := lesson.faults:
        more = f" ({len(faults) - 1} more: run gdtui check.)" if faults[1:] else ""
        raise InputError(f"{faults[0]}{more}")
    builder, linked = SceneBuilder(), lesson.source.linked
    answers: list[str] = []
    yield from _heading(lesson.title, "=", width)
    for page in pages:
        yield from _heading(page.title, "-", width) if page.title != lesson.title else []
        for part in page.parts:
            if isinstance(part, str):
                yield from _prose(linked(part), width)
            else:
                answers.append(f"**{len(answers) + 1}.** {part.solution()}")
                asked = f"{part.kind.capitalize()} {len(answers)}: {part.in_print()}"
                yield from _prose(linked(asked), width)
        if page.lab_line:
            try:
                yield from _run(page.setup, builder, width)
            except InputError as error:
                raise InputError(f"{lesson.path}:{page.lab_line}: {error}") from None
    if answers:
        yield from _heading("Answers", "-", width)
        yield from _prose(linked("\n\n".join(answers)), width)


def _heading(title: str, rule: str, width: int) -> list[str]:
    lines = [plain(line) for line in render(title, width)]
    return [*lines, rule * max(map(cell_len, lines), default=3), ""]


def _prose(markdown: str, width: int) -> list[str]:
    return [*(plain(line).rstrip() for line in render(markdown, width)), ""]


def _run(setup: Setup, builder: SceneBuilder, width: int) -> Iterator[str]:
    by_hand = bool(setup.view and VIEWS[setup.view].by_hand)
    scene = builder.build(setup if by_hand else replace(setup, step=END))
    view = scene.viewer
    caption = view.caption(scene)
    if view.shows_run or by_hand:
        caption = f"The run: {caption}; {plain(settings_caption(scene))}"
    yield from (plain(line) for line in wrap([(caption, "")], width))
    for table in view.tables(scene, parameters=3):
        yield from ("  " + row for row in columns(table, left=int(not table[0][0])))
    if view.shows_run and not scene.rivals:
        yield from (plain(line) for line in wrap([(scene.verdict.text, "")], width))
    yield ""
