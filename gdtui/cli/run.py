"""`gdtui run`: one run, printed."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import current_thread, main_thread
from typing import TYPE_CHECKING, Any

import click

from gdtui.cli.common import (
    blocks_option,
    json_option,
    output_width,
    progress_on_stderr,
    say,
    say_json,
)
from gdtui.cli.problem_options import ProblemCommand, read_setup, settings_options, view_options
from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback
from gdtui.lab.setup import END, VIEWS, Setup

if TYPE_CHECKING:
    from gdtui.export.predictions import Predictions
    from gdtui.export.steps import Row
    from gdtui.lab.builder import SceneBuilder
    from gdtui.lab.scene import Scene


@click.command(cls=ProblemCommand)
@click.argument("problem")
@settings_options
@view_options
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print every step, or the predictions, as CSV.")
@click.option(
    "--columns",
    metavar="A,B",
    multiple=True,
    help="More for each step in the CSV or JSON: gradient, alpha, held-out, scaled.",
)
@click.option(
    "--figure",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also save the charts as .svg, .png or .pdf.",
)
@click.option("--code", is_flag=True, help="Print a numpy script that takes the same steps.")
@blocks_option
def run(
    problem: str,
    as_json: bool,
    as_csv: bool,
    code: bool,
    columns: tuple[str, ...],
    figure: Path | None,
    predict: tuple[str, ...],
    blocks: bool,
    **flags: Any,
) -> None:
    """Run to the end, and print the loss curve, some steps and the verdict.

    PROBLEM is a built-in name, a data file, - for standard input, or a formula.

    \b
    Examples:
      gdtui run bowl --alpha 0.11
      gdtui run "x1^2 + 2x2^2" --start -5,-2 --alpha 0.1 --csv
      gdtui run houses.csv --method lstsq --predict 1800 --json
      gdtui run moons --method adam --figure moons.svg
    """
    setup = replace(read_setup(problem, flags), step=END)
    extras = [name.strip().lower() for names in columns for name in names.split(",")]
    if as_json + as_csv + code > 1:
        raise InputError("Choose one of --json, --csv and --code.")
    if extras and not (as_json or (as_csv and not predict)):
        raise InputError("--columns adds to the steps, so it needs --json, or --csv alone.")
    if code and predict:
        raise InputError("--predict does nothing with --code. Leave one of them out.")
    if setup.view and VIEWS[setup.view].by_hand:
        raise InputError(f"The {setup.view} view needs keys. Use 'gdtui lab'.")
    typed = [name for name, value in flags.items() if value is not None]
    setup.refuse_idle(typed)
    if figure:
        from gdtui.export.figure import check_figure, save_figure

        check_figure(figure)

    from gdtui.lab.builder import SceneBuilder

    builder = SceneBuilder()
    builder.advises = builder.refits = not (as_csv or code)  # These print no verdict or score.
    # These two columns are about the steps of gradient descent.
    keeps_method = "method" in typed or bool({"scaled", "alpha"} & set(extras))
    scene, predictions = _build(builder, setup, keeps_method, predict)
    if extras:
        from gdtui.export.steps import check_extras

        check_extras(scene, extras)
    if as_json:
        _print_json(scene, predictions, extras)
    elif as_csv:
        _print_csv(scene, predictions, extras)
    elif code:
        from gdtui.export.code import script

        click.echo(script(scene), nl=False)
    else:
        _print_text(scene, predictions, blocks)
    if figure:
        save_figure(scene, figure)
        say(f"Saved the figure in {figure}.", err=True)
    if scene.interrupted:
        raise click.Abort


def _build(
    builder: "SceneBuilder", setup: Setup, keeps_method: bool, predict: tuple[str, ...]
) -> tuple["Scene", "Predictions | None"]:
    from gdtui.lab.finishing import finish

    examples = None
    with progress_on_stderr() as on_progress:
        loaded = builder.load(setup, on_progress)
        if predict:  # A fault in these should not wait for the end of a long run.
            from gdtui.export.predictions import Predictions
            from gdtui.inputs.examples import as_typed, read_examples

            examples = read_examples(loaded, predict, setup.settings, on_progress)
            if len(examples.features) == 1:  # The views mark a single example.
                setup = setup.changed({"predict": as_typed(loaded, examples.features[0])})
        with _stopping_between_steps(on_progress) as watch:
            scene = finish(builder, setup, keeps_method, watch)
    if scene.refusal:
        raise InputError(scene.refusal)
    return scene, Predictions(scene, examples) if examples else None


@contextmanager
def _stopping_between_steps(on_progress: ProgressCallback) -> Iterator[ProgressCallback]:
    """The first Ctrl+C waits for the next report of progress, so that the run so far is whole."""
    from gdtui.lab.finishing import StopRequested

    usual = signal.getsignal(signal.SIGINT)

    def watch(doing: str, fraction: float) -> None:
        if signal.getsignal(signal.SIGINT) is usual:
            raise StopRequested
        on_progress(doing, fraction)

    if usual is not signal.default_int_handler or current_thread() is not main_thread():
        yield on_progress
        return
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, usual))
    try:
        yield watch
    finally:
        signal.signal(signal.SIGINT, usual)


def _print_json(scene: "Scene", predictions: "Predictions | None", extras: list[str]) -> None:
    from gdtui.export.result import result

    say_json(result(scene, predictions, extras))


def _print_csv(scene: "Scene", predictions: "Predictions | None", extras: list[str]) -> None:
    from gdtui.export.steps import step_rows
    from gdtui.text import shown
    from gdtui.text.spreadsheet import write_csv

    for note in (*scene.loaded.notes, *scene.run.plan.choices):
        say(note, err=True)
    for note in predictions.notes if predictions else ():
        say(note, err=True)
    rows: Iterator[Row] = predictions.rows() if predictions else step_rows(scene, extras)
    write_csv(sys.stdout, [[shown(str(name)) for name in next(rows)]])
    if predictions or scene.rivals:
        rows = ([shown(c) if isinstance(c, str) else c for c in row] for row in rows)
    write_csv(sys.stdout, rows)
    sys.stdout.flush()


def _print_text(scene: "Scene", predictions: "Predictions | None", blocks: bool) -> None:
    from gdtui.text.palette import BLOCKS, BRAILLE
    from gdtui.views.parts.report import report

    said = predictions.sentences() if predictions else []
    say("\n".join(report(scene, output_width(), BLOCKS if blocks else BRAILLE, said)))
