"""`gdtui exercise` and `gdtui grade`."""

from pathlib import Path

import click

from gdtui.cli.classroom import class_option
from gdtui.cli.common import course_option, json_option, profile_option, say, say_json

_PLOT_HEIGHT = 12
_SECONDS_FOR_THE_CLASS = 5


@click.command()
@click.argument("name", required=False)
@click.argument("file", required=False, type=click.Path(path_type=Path))
def exercise(name: str | None, file: Path | None) -> None:
    """Write the starter file of a coding exercise, or list them.

    \b
    Examples:
      gdtui exercise
      gdtui exercise linear
      gdtui exercise linear second_try.py
    """
    import shlex

    from gdtui.course.exercises.catalogue import EXERCISES, find_exercise, write_starter
    from gdtui.text.lines import columns

    if name is None:
        rows = [(each.name, each.lesson, each.summary) for each in EXERCISES.values()]
        say("\n".join(columns([("exercise", "lesson", "you write"), *rows], left=3)))
        say("\nStart one with: gdtui exercise NAME")
        return
    file = file or Path(find_exercise(name).filename)
    write_starter(name, file)
    say(f"Wrote {file}. Edit it, then run: gdtui grade {name} {shlex.quote(str(file))}")


@click.command()
@click.argument("name")
@click.argument("file", type=click.Path(path_type=Path))
@json_option
@profile_option
@course_option
@class_option
def grade(
    name: str,
    file: Path,
    as_json: bool,
    profile: str | None,
    folder: Path | None,
    class_folder: Path | None,
) -> None:
    """Test your solution to an exercise, and name its bug.

    \b
    Example:
      gdtui grade linear linear.py
    """
    from gdtui.course.exercises import grader
    from gdtui.course.exercises.assignments import assignments
    from gdtui.course.exercises.catalogue import find_exercise

    chosen = find_exercise(name)
    credited = assignments(chosen, profile, folder)
    result = grader.grade(name, file)
    for progress, lessons, course in credited:
        for lesson in lessons:
            progress.answer(lesson, chosen.item, result.diagnosis or "passed", result.passed)
        if class_folder and course:
            from gdtui.course.classroom.membership import Membership

            Membership(class_folder, course, progress).close(_SECONDS_FOR_THE_CLASS, has_left=False)
        while notice := progress.take_notice():
            say(notice, err=True)
    if as_json:
        say_json(
            {"passed": result.passed, "message": result.message, "diagnosis": result.diagnosis}
        )
    else:
        _print_grade(result.message, result.diagnosis, result.curves)
    if not result.passed:
        click.get_current_context().exit(1)


def _print_grade(
    message: str, diagnosis: str | None, curves: tuple[list[float], list[float]] | None
) -> None:
    import shutil

    from gdtui.text.lines import plain, wrap

    width = min(shutil.get_terminal_size().columns, 100)
    if curves:
        from gdtui.plots.printed import comparison

        say("\n".join(comparison(*curves, width, _PLOT_HEIGHT)) + "\n")
    if diagnosis:
        say(f"Not yet ({diagnosis}).")
    say("\n".join(plain(line) for line in wrap([(message, "")], width)))
