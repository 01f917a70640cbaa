"""A lesson as plain text, with its runs as tables, for pipes and screen readers."""

from collections.abc import Iterator
from dataclasses import replace

from rich.cells import cell_len

from gdtui.course.judging import solution_text
from gdtui.course.model import Item, Lesson, Page, Question, Task
from gdtui.errors import InputError
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.captions import settings_caption
from gdtui.lab.setup import END, VIEWS, Setup
from gdtui.text import exact
from gdtui.text.lines import columns, plain, wrap
from gdtui.text.markdown import render


def transcript(lesson: Lesson, pages: tuple[Page, ...], width: int) -> Iterator[str]:
    """Answers come last, so that a reader can try each question first."""
    stage = SceneBuilder()
    answers: list[str] = []
    yield from _heading(lesson.title, "=", width)
    for page in pages:
        yield from _heading(page.title, "-", width) if page.title != lesson.title else []
        for part in page.parts:
            if isinstance(part, str):
                yield from _prose(part, width)
            else:
                answers.append(f"**{len(answers) + 1}.** {_answer(part)}")
                yield from _prose(_asked(part, len(answers)), width)
        if page.lab_line:
            try:
                yield from _run(page.setup, stage, width)
            except InputError as error:
                raise InputError(f"{lesson.path}:{page.lab_line}: {error}") from None
    if answers:
        yield from _heading("Answers", "-", width)
        yield from _prose("\n\n".join(answers), width)


def _heading(title: str, rule: str, width: int) -> list[str]:
    lines = [plain(line) for line in render(title, width)]
    return [*lines, rule * max(map(cell_len, lines), default=3), ""]


def _prose(markdown: str, width: int) -> list[str]:
    return [*(plain(line).rstrip() for line in render(markdown, width)), ""]


def _asked(item: Item, number: int) -> str:
    text = f"{item.kind.capitalize()} {number}: {item.prompt}"
    if isinstance(item, Question):
        text += "\n" + "".join(f"\n{k}. {c.text}" for k, c in enumerate(item.choices, 1))
    return text


def _answer(item: Item) -> str:
    if isinstance(item, Task):
        return f"One way: {solution_text(item)}. {item.why}"
    if not isinstance(item, Question):
        return f"Run `gdtui exercise {item.name}`, and then `gdtui grade`."
    if item.answer is not None:
        return f"It is {exact(item.answer)}. {item.why}"
    return " ".join(f"{c.text.rstrip('.')}. {c.why}" for c in item.choices if c.right)


def _run(setup: Setup, stage: SceneBuilder, width: int) -> Iterator[str]:
    by_hand = bool(setup.view and VIEWS[setup.view].by_hand)
    scene = stage.build(setup if by_hand else replace(setup, step=END))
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
