"""A diagnosis as styled lines and a picture, for the panel and for print."""

import numpy as np
from rich.cells import chop_cells

from gdtui.debug.diagnose import Diagnosis
from gdtui.debug.evidence.curves import LossCurve
from gdtui.debug.finding import Comparison, capitalised
from gdtui.debug.lessons import LessonPage
from gdtui.debug.program import LearnerProgram, Place
from gdtui.debug.repair.diff import Diff
from gdtui.plots.losses import Curve, loss_picture
from gdtui.plots.pens import BETTER, RUN, Pen
from gdtui.plots.picture import Picture, Space
from gdtui.plots.printed import as_text
from gdtui.text import safe, shown
from gdtui.text.lines import TIE, Line, columns, fit, plain, width_of, wrap
from gdtui.text.palette import BAD, FAINT, GOOD, PLAIN_LOOK, WEIGHT
from gdtui.text.python_code import highlights

_LINES_AROUND = 3
_INDENT, _MOST_EXTRA_ROWS = 8, 4
_CHART_ROWS = 10
_MARKS = {True: [("  ✓", GOOD)], False: [("  ✗", BAD)], None: []}
_DIFF_STYLES = {"-": BAD, "+": GOOD, " ": ""}
TESTED = "gdtui ran your program with this change, and found no fault in it."
NO_FIX = "No small change that gdtui tried mends this fault."


def title(diagnosis: Diagnosis) -> str:
    finding, program = diagnosis.finding, diagnosis.program
    words = finding.headline
    if program and finding.place:
        words = f"{program.words(finding.place)}: {words}"
    return capitalised(words)


def code_lines(
    program: LearnerProgram, file: str, marked: int | None, style: str = BAD
) -> list[Line]:
    """A row for each line of the file, after its number. `marked` gets an arrow."""
    texts = tuple(safe(line.expandtabs(4)) for line in program.lines(file))
    labels = [str(program.label(Place(file, number))) for number in range(1, len(texts) + 1)]
    width, coloured = max(map(len, labels), default=0), highlights(texts)
    rows: list[Line] = []
    for index, (label, text) in enumerate(zip(labels, texts, strict=True)):
        if index + 1 == marked:
            rows.append([(f"▶ {label:>{width}} {text}", style)])
            continue
        row: Line = [(f"  {label:>{width}} ", FAINT)]
        done = 0
        for colour, start, end in coloured.get(index, ()):
            row += [(text[done:start], ""), (text[start:end], colour)]
            done = end
        rows.append([*row, (text[done:], "")])
    return rows


def with_whole_line(rows: list[Line], marked: int, width: int) -> list[Line]:
    """The marked row goes on below itself, since its end may be the mistake."""
    if not 0 < marked <= len(rows) or width_of(rows[marked - 1]) <= width:
        return rows
    ((text, style),) = rows[marked - 1]
    first, *rest = chop_cells(shown(text), max(width - 1, 12))
    more = chop_cells("".join(rest), max(width - _INDENT, 4))[:_MOST_EXTRA_ROWS]
    folded: list[Line] = [[(" " * _INDENT, ""), (part, style)] for part in more]
    return [*rows[: marked - 1], [(first, style)], *folded, *rows[marked:]]


def table_lines(table: Comparison) -> list[Line]:
    cells = [[shown(cell) for cell in row] for row in (table.heads, *(r.cells for r in table.rows))]
    head, *body = columns(cells, left=1)
    lines: list[Line] = [[(head, FAINT)]]
    for text, row, (name, *_) in zip(body, table.rows, cells[1:], strict=True):
        rest = text[len(name) :].ljust(len(head) - len(name))
        lines.append([(name, WEIGHT), (rest, ""), *_MARKS[row.is_right]])
    return lines


def chart(diagnosis: Diagnosis, space: Space, until: float | None = None) -> Picture | None:
    """Their curve, up to a step if one is given, beside that of the cure."""
    own, cure = diagnosis.curve, diagnosis.finding.cure
    curves = [_curve(own, "your run", RUN, until)] if own else []
    if cure and len(cure.curve.values) > 1:
        curves.insert(0, _curve(cure.curve, cure.label, BETTER, until))
    return loss_picture(curves, space, diagnosis.curve_title) if curves else None


def _curve(curve: LossCurve, label: str, pen: Pen, until: float | None) -> Curve:
    shown_count = (
        None if until is None else max(int(np.searchsorted(curve.steps, until, "right")), 1)
    )
    return Curve(curve.values[:shown_count], label, curve.steps[:shown_count], pen)


def lesson_words(page: LessonPage) -> str:
    return f"Lesson {page.number}, page {page.page} explains the idea."


def could_have_fix(diagnosis: Diagnosis) -> bool:
    return bool(diagnosis.program) and diagnosis.is_fault and diagnosis.finding.code != "error"


def diff_lines(diff: Diff) -> list[Line]:
    """The diff to read, and not to apply: it holds nothing that a terminal would obey."""
    rows = [
        (text, _DIFF_STYLES.get(text[0], FAINT) if is_hunk else FAINT)
        for part in diff.parts
        for block, is_hunk in ((part.header, False), (part.hunks, True))
        for text in block.replace("\ufeff", "").split("\n")[:-1]
    ]
    return [[(safe(text[0] + text[1:].rstrip().expandtabs(4)), style)] for text, style in rows]


def folded(rows: list[Line], width: int) -> list[Line]:
    """A row of a diff goes on below itself, since its end may be the change."""
    lines: list[Line] = []
    for ((text, style),) in rows:
        first, *rest = chop_cells(shown(text), width) or [""]
        more = chop_cells("".join(rest), width - _INDENT) if rest else []
        lines += [[(first, style)], *([(" " * _INDENT + part, style)] for part in more)]
    return lines


def applying_words(diff: Diff) -> str:
    if diff.command is None:
        return "Your notebook has not been changed, so make the change in the cell that is named."
    command = diff.command.replace(" ", TIE)
    return (
        "Your files have not been changed. Make the change yourself, or run gdtui debug with "
        f"--diff and pipe it to: {command}"
    )


def printed(
    diagnosis: Diagnosis, page: LessonPage | None, width: int, diff: Diff | None = None
) -> list[str]:
    finding, program = diagnosis.finding, diagnosis.program
    code = f" ({finding.code})" if finding.code else ""
    parts = [wrap([(title(diagnosis) + code, "")], width)]
    if program and finding.place:
        rows, line = code_lines(program, *finding.place), finding.place.line
        first = max(line - 1 - _LINES_AROUND, 0)
        rows = with_whole_line(rows[first : line + _LINES_AROUND], line - first, width)
        parts.append([fit(row, width) for row in rows])
    parts.append(wrap([(finding.message, "")], width))
    if finding.table:
        parts.append([[(finding.table.title, "")], *table_lines(finding.table)])
    if picture := chart(diagnosis, Space(width - 2, _CHART_ROWS, PLAIN_LOOK)):
        parts.append([[(row, "")] for row in as_text(picture)])
    if page:
        parts.append(
            wrap([(f"{lesson_words(page)} Open it with: gdtui learn {page.target}", "")], width)
        )
    if diff:
        parts += [wrap([(TESTED, "")], width), diff_lines(diff)]
        parts.append(wrap([(applying_words(diff), "")], width))
    elif could_have_fix(diagnosis):
        parts.append(wrap([(NO_FIX, "")], width))
    return [plain(line).rstrip() for part in parts if part for line in (*part, [])][:-1]
