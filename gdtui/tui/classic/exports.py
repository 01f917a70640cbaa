"""Taking a run out of the app: its details, its steps and its command line."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.engine import Formula
from gdtui.errors import InputError
from gdtui.files import created
from gdtui.lab import captions, tables
from gdtui.lab.own_code import nan_remark
from gdtui.lab.scene import Run, Scene
from gdtui.progress_callback import ProgressCallback
from gdtui.text import count, num
from gdtui.text.lines import Line, columns, wrap
from gdtui.text.spreadsheet import write_csv
from gdtui.tui.classic.chore import Finish
from gdtui.tui.classic.overlays import Menu, Option, Prompt, Sheet

if TYPE_CHECKING:
    from gdtui.tui.classic.session import Session


def _paragraphs(texts: list[str], width: int) -> list[Line]:
    return [line for text in texts for line in wrap([(text, "")], width, hanging=2)]


def show_details(session: "Session") -> None:
    scene = session.lab.shown
    if scene.view == "guess":
        raise InputError("The curve is hidden on this page.")
    spoils = bool(session.study and session.study.keeps_advice_back)
    session.overlay = Sheet("This run", partial(_paragraphs, _details(scene, spoils)))


def _details(scene: Scene, spoils: bool) -> list[str]:
    problem, run = scene.problem, scene.run
    texts = [captions.problem_caption(scene), *scene.loaded.notes, *run.plan.choices]
    if isinstance(problem, Formula):
        pairs = zip(problem.names, problem.derivatives, strict=True)
        texts += [f"∂J/∂{name} = {derivative}" for name, derivative in pairs]
    table = [["", f"at step {run.step}", "scaled slope" if run.plan.scaled else "slope"]]
    for name, value, slope in zip(problem.names, run.params, scene.gradient, strict=True):
        table.append([name, num(value, 10), num(slope)])
    texts += ["", *columns(table, left=1), ""]
    if not spoils and len(problem.names) <= 200 and run.plan.alpha_limit:
        texts.append(f"Gradient descent diverges above α {num(run.plan.alpha_limit)}.")
        if len(problem.names) > 1 and run.plan.condition:
            texts.append(f"The Hessian's condition number is {num(run.plan.condition, 3)}.")
    texts += filter(None, [nan_remark(scene)])
    return [*texts, scene.verdict.cause if spoils else scene.verdict.text]


def choose_export(session: "Session") -> None:
    scene = session.lab.shown
    options = [
        Option([("Save the steps so far as CSV", "")], partial(_ask_file, session, scene.run)),
        Option([("Show the command line for this run", "")], partial(_show_commands, session)),
    ]
    session.overlay = Menu("Export", lambda: options, closers="x")


def _show_commands(session: "Session") -> None:
    commands = [tables.command_line(session.lab.shown, name) for name in ("run", "lab")]
    session.parting_words = commands
    texts = [commands[0], "", commands[1], "", "Both are printed again when you quit, to copy."]
    session.overlay = Sheet("Command line", partial(_paragraphs, texts))


def _ask_file(session: "Session", run: Run) -> None:
    def submit(typed: str) -> None:
        path = Path(typed)
        try:
            path = path.expanduser()
            taken = path.exists()
        except (OSError, RuntimeError):
            raise InputError(f"Cannot write {typed}. Choose another name.") from None
        if taken:
            raise InputError(f"{typed} already exists. Choose another name.")
        session.start_chore("Saving", partial(_save, session, run, path))

    names = (f"steps{f'-{k}' if k > 1 else ''}.csv" for k in range(1, 1000))
    free = next((name for name in names if not Path(name).exists()), "")
    session.overlay = Prompt("Save as", submit, text=free)


def _save(session: "Session", run: Run, path: Path, on_progress: ProgressCallback) -> Finish:
    def rows() -> Iterator[list[str] | list[float]]:
        for index, row in enumerate(tables.csv_rows(run)):
            if index % 1024 == 0:
                on_progress("Saving", index / (run.step + 1))
            yield row

    with created(path) as file:
        write_csv(file, rows())

    def finish() -> None:
        session.notice = f"Saved {count(run.step + 1, 'row')} in {path}."

    return finish
