"""`gdtui class`, and the flag with which a learner joins one."""

from pathlib import Path

import click

from gdtui.cli.common import json_option, say, say_json

# Plain text, because click would look at a path, and a folder on a network may hang.
class_option = click.option(
    "--class",
    "class_folder",
    type=str,
    metavar="FOLDER",
    envvar="GDTUI_CLASS",
    callback=lambda context, option, text: Path(text) if text else None,
    help="Also keep your record in this class folder, for the teacher.",
)


@click.command("class")
@click.argument("room", metavar="FOLDER", type=click.Path(path_type=Path, readable=False))
@click.option("--create", is_flag=True, help="Make the folder, with the right permissions.")
@click.option("--hide-names", is_flag=True, help="Start with the names hidden, for a projector.")
@json_option
def classroom(room: Path, create: bool, hide_names: bool, as_json: bool) -> int:
    """Watch a class live: who is where, who is stuck, and the wrong answers.

    \b
    Examples:
      gdtui class /shared/lab1 --create     once, before the class
      gdtui --class /shared/lab1            each learner
      gdtui class /shared/lab1              the teacher's board
    """
    from gdtui.cli.terminal import has_terminal, take_over

    if create:
        _create(room, err=as_json)
    if as_json or not (create or has_terminal()):
        _print_snapshot(room, hide_names, as_json)
    elif not create:
        from gdtui.course.classroom.folder import open_folder
        from gdtui.tui.screens.classroom.controller import Classroom

        return take_over(lambda: Classroom(open_folder(room), hide_names))
    return 0


def _create(folder: Path, err: bool) -> None:
    import shlex

    from gdtui.course.classroom.folder import create

    closed = create(folder)
    path = shlex.quote(str(folder.absolute()))
    say(f"The class folder is ready.\n  Learners join with:  gdtui --class {path}", err)
    say(f"  You watch with:      gdtui class {path}", err)
    if closed:
        say(
            f"Learners with other logins cannot reach it yet, because {closed[0]} is closed to "
            "them. Make the class folder in a shared place instead.",
            err=True,
        )


def _print_snapshot(folder: Path, hide_names: bool, as_json: bool) -> None:
    import time

    from gdtui.course.classroom import board
    from gdtui.course.classroom.cohort import gather
    from gdtui.course.classroom.folder import open_folder

    reader = open_folder(folder)
    cohorts = gather(reader.records)[0]
    boards = [board.board_of(cohort, time.time(), hide_names=hide_names) for cohort in cohorts]
    first, *others = boards or [board.board_of(None, 0)]
    set_aside = [each._replace(file="A file") if hide_names else each for each in reader.set_aside]
    if as_json:
        say_json(
            board.as_json(first)
            | {"other_courses": [board.as_json(other) for other in others]}
            | {"set_aside": [each._asdict() for each in set_aside]}
        )
        return
    say("\n\n".join("\n".join(board.as_text(each)) for each in (first, *others)))
    for each in set_aside:
        say(f"Set aside: {each}", err=True)
