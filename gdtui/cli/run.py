"""`gdtui run`: one run, printed."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from gdtui.cli.common import (
    ProblemCommand,
    blocks_option,
    json_option,
    output_width,
    progress_on_stderr,
    read_setup,
    say,
    say_json,
    settings_options,
    view_options,
)
from gdtui.errors import InputError
from gdtui.lab.setup import END, VIEWS

if TYPE_CHECKING:
    from gdtui.lab.scene import Scene


@click.command(cls=ProblemCommand)
@click.argument("problem")
@settings_options
@view_options
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print every step as CSV.")
@blocks_option
def run(problem: str, as_json: bool, as_csv: bool, blocks: bool, **flags: Any) -> None:
    """Run to the end, and print the loss curve, some steps and the verdict.

    PROBLEM is a built-in name, a data file, - for standard input, or a formula.

    \b
    Examples:
      gdtui run bowl --alpha 0.11
      gdtui run "x1^2 + 2x2^2" --start -5,-2 --alpha 0.1 --csv
      gdtui run houses.csv --method lstsq --predict 1800 --json
    """
    setup = replace(read_setup(problem, flags), step=END)
    if as_json and as_csv:
        raise InputError("Choose one of --json and --csv.")
    if setup.view and VIEWS[setup.view].by_hand:
        raise InputError(f"The {setup.view} view needs keys. Use 'gdtui lab'.")
    setup.settings.refuse_idle(name for name, value in flags.items() if value is not None)

    from gdtui.lab.builder import SceneBuilder

    with progress_on_stderr() as on_progress:
        scene = SceneBuilder().build_as_asked(setup, on_progress)
    if scene.refusal:
        raise InputError(scene.refusal)
    if as_json:
        say_json(_result(scene))
    elif as_csv:
        _print_csv(scene)
    else:
        _print_text(scene, blocks)


def _finite(value: float | None) -> float | None:
    return value if value is not None and abs(value) < float("inf") else None


def _result(scene: "Scene") -> dict[str, object]:
    from gdtui.lab.fit_readings import prediction

    run, plan = scene.run, scene.run.plan
    fixed = scene.setup.settings.changed(scene.verdict.fix)
    result: dict[str, object] = {
        "method": run.method,
        "alpha": plan.alpha,
        "scaled": plan.scaled,
        "names": scene.problem.names,
        "params": [_finite(value) for value in run.params.tolist()],
        "loss": run.loss,
        "steps": run.step,
        "outcome": scene.verdict.outcome,
        "finding": scene.verdict.finding,
        "verdict": scene.verdict.text,
        "fix": [scene.setup.problem, *fixed.flags()] if scene.verdict.fix else None,
        "steps_to_go": scene.verdict.steps_to_go,
        "alpha_limit": _finite(plan.alpha_limit),
        "rows": getattr(scene.problem, "rows", None),
        "notes": [*scene.loaded.notes, *plan.choices],
    }
    if scene.setup.predict:
        result["prediction"] = _finite(prediction(scene))
    if scene.rivals:
        result["runs"] = [
            {
                "method": rival.run.method,
                "alpha": rival.run.plan.alpha,
                "steps": rival.run.step,
                "loss": rival.run.loss,
                "work": rival.run.step * rival.run.plan.work_per_step,
                "outcome": rival.outcome,
            }
            for rival in scene.rivals
        ]
    return result | scene.viewer.results(scene)


def _print_csv(scene: "Scene") -> None:
    from gdtui.lab.tables import csv_rows
    from gdtui.text import shown
    from gdtui.text.spreadsheet import write_csv

    for note in (*scene.loaded.notes, *scene.run.plan.choices):
        say(note, err=True)
    rows = csv_rows(scene.run)
    write_csv(sys.stdout, [[shown(str(name)) for name in next(rows)]])
    write_csv(sys.stdout, rows)
    sys.stdout.flush()


def _print_text(scene: "Scene", blocks: bool) -> None:
    from gdtui.text.palette import BLOCKS, BRAILLE
    from gdtui.views.parts.report import report

    say("\n".join(report(scene, output_width(), BLOCKS if blocks else BRAILLE)))
