"""Taking a run out of the app: its steps, figure, code, predictions and command line."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from gdtui.common.errors import InputError
from gdtui.common.files import created, write_new
from gdtui.common.progress import ProgressCallback
from gdtui.engine import DataFit
from gdtui.text import count
from gdtui.text.lines import paragraphs
from gdtui.tui.screens.actions import Action
from gdtui.tui.screens.background import Finish
from gdtui.tui.screens.dialogs import Menu, Option, Prompt, Sheet
from gdtui.tui.screens.main.problem import completed_path, fit_of, typed_path
from gdtui.tui.screens.main.state import State

# Writes the file, and says what it holds.
Save = Callable[[Path, ProgressCallback], str]


def commands(state: State) -> list[Action]:
    scene = state.lab.scene
    ways: dict[str, Callable[[State], None]] = {
        "Save the steps so far as CSV": _save_steps,
        "Show the command line for this run": _show_commands,
        "Save the figure as SVG, PNG or PDF": _save_figure,
        "Save the code of this run, in numpy": _save_code,
        "Save the steps with further columns": partial(_save_steps, with_extras=True),
    }
    if scene and isinstance(scene.problem, DataFit):
        ways["Save predictions for a file"] = _save_predictions
    return [
        Action("", title, partial(_export, state, way), group="Export")
        for title, way in ways.items()
    ]


def _export(state: State, way: Callable[[State], None]) -> None:
    state.permit()
    if state.lab.shown.viewer.secret:
        raise InputError("The curve is hidden on this page.")
    way(state)


def choose_export(state: State) -> None:
    options = [Option([(action.title, "")], action.run) for action in commands(state)]
    state.dialog = Menu("Export", options, closers="x")


def _show_commands(state: State) -> None:
    from gdtui.export.command import command_line

    run, lab = state.parting_words = [command_line(state.lab.shown, c) for c in ("run", "lab")]
    texts = [run, "", lab, "", "Both are printed again when you quit, to copy."]
    state.dialog = Sheet("Command line", partial(paragraphs, texts))


def _ask_file(
    state: State, name: str, save: Save, check: Callable[[Path], object] = lambda path: None
) -> None:
    def submit(typed: str) -> None:
        path = Path(typed_path(typed))
        try:
            taken = path.exists()
        except (OSError, ValueError):
            raise InputError(f"Cannot write {typed}. Choose another name.") from None
        if taken:
            raise InputError(f"{typed} already exists. Choose another name.")
        check(path)
        state.start_job("Saving", partial(work, path))

    def work(path: Path, on_progress: ProgressCallback) -> Finish:
        notice = f"Saved {save(path, on_progress)} in {path}."
        return lambda: setattr(state, "notice", notice)

    names = (name.replace(".", f"-{k}." if k > 1 else ".") for k in range(1, 1000))
    free = next((name for name in names if not Path(name).exists()), "")
    state.dialog = Prompt("Save as", submit, text=free, complete=completed_path)


def _write_rows(path: Path, rows: Iterable[Sequence[Any]]) -> str:
    from gdtui.text.spreadsheet import write_csv

    numbers = iter(range(10**12))
    with created(path) as file:
        write_csv(file, (row for row, _ in zip(rows, numbers, strict=False)))
    return count(next(numbers) - 1, "row")


def _save_steps(state: State, with_extras: bool = False) -> None:
    from gdtui.export.steps import available, step_rows

    scene = state.lab.shown
    extras = available(scene) if with_extras else []

    def save(path: Path, on_progress: ProgressCallback) -> str:
        return _write_rows(path, step_rows(scene, extras, on_progress=on_progress))

    _ask_file(state, "steps.csv", save)


def _save_figure(state: State) -> None:
    from gdtui.export.figure import check_figure, save_figure

    scene = state.lab.shown

    def save(path: Path, on_progress: ProgressCallback) -> str:
        save_figure(scene, path)
        return "the figure"

    _ask_file(state, "figure.svg", save, check_figure)


def _save_code(state: State) -> None:
    from gdtui.export.code import script

    scene = state.lab.shown

    def save(path: Path, on_progress: ProgressCallback) -> str:
        write_new(path, script(scene))
        return "the code"

    _ask_file(state, "descent.py", save)


def _save_predictions(state: State) -> None:
    from gdtui.export.predictions import predict

    fit_of(state)
    scene = state.lab.shown

    def submit(typed: str) -> None:
        source = typed_path(typed)
        if not Path(source).is_file():
            raise InputError(f"There is no file {typed}.")

        def save(path: Path, on_progress: ProgressCallback) -> str:
            return _write_rows(path, predict(scene, [source], on_progress=on_progress).rows())

        _ask_file(state, "predictions.csv", save)

    advice = "A file of rows with the same feature columns. Tab completes its name."
    state.dialog = Prompt("Predict for", submit, advice, complete=completed_path)
