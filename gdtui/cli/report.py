"""`gdtui report` and `gdtui reset`."""

import sys
from pathlib import Path

import click

from gdtui.cli.common import course_option, json_option, profile_option, say, say_json
from gdtui.errors import InputError


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path), metavar="[FILE]...")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the class's report as CSV.")
@profile_option
@course_option
def report(
    files: tuple[Path, ...], as_json: bool, as_csv: bool, profile: str | None, folder: Path | None
) -> None:
    """Show your record or, given handed-in files, a class's.

    \b
    Examples:
      gdtui report
      gdtui report --json > ada.json        to hand in
      gdtui report handed-in/*.json --csv
    """
    if files and as_json:
        raise InputError("--json prints your own record. For a class's files, use --csv.")
    if as_csv and not files:
        raise InputError("--csv is for a class: name its handed-in files. Your own takes --json.")
    if files:
        _report_class(files, as_csv)
    else:
        _report_learner(as_json, profile, folder)


def _report_learner(as_json: bool, profile: str | None, folder: Path | None) -> None:
    from gdtui.course.library import open_course
    from gdtui.course.report import describe, hand_in

    course = open_course(folder)
    for lesson in course.lessons:
        for fault in lesson.faults[:1]:
            say(f"Part of a lesson is left out. {fault}", err=True)
    progress = course.progress(profile)
    while notice := progress.take_notice():
        say(notice, err=True)
    if progress.is_empty:
        say(
            "This record is empty. For a teacher's course add --course FOLDER, "
            "and give the same --profile as when you took it.",
            err=True,
        )
    if as_json:
        say_json(hand_in(course, progress))
    else:
        say("\n".join(describe(course, progress)))


def _report_class(files: tuple[Path, ...], as_csv: bool) -> None:
    from gdtui.course.class_report import describe, gather, spreadsheet_rows
    from gdtui.course.handed_in import read_all
    from gdtui.text.spreadsheet import write_csv

    records, troubles = read_all(files)
    if not records:
        raise InputError("\n".join(troubles))
    cohorts, notes = gather(records)
    if as_csv:
        write_csv(sys.stdout, spreadsheet_rows(cohorts))
    else:
        say("\n\n".join("\n".join(describe(cohort)) for cohort in cohorts))
    for note in troubles + notes:
        say(note, err=True)


@click.command()
@click.option("--yes", is_flag=True, help="Do not ask first.")
@profile_option
@course_option
def reset(yes: bool, profile: str | None, folder: Path | None) -> None:
    """Erase your progress in a course, and start over."""
    from gdtui.course.library import open_course
    from gdtui.course.report import learner
    from gdtui.text import shown

    course = open_course(folder)
    progress = course.progress(profile)
    whose = f"the progress of {learner(progress)} in {course.title}"
    if not yes and not sys.stdin.isatty():
        raise InputError(f"This erases {whose}. There is no terminal to ask on, so add --yes.")
    if not yes and not click.confirm(shown(f"Erase {whose}? This cannot be undone.")):
        say("Nothing was erased.")
        return
    done = f"There was nothing to erase in {whose}." if progress.is_empty else f"Erased {whose}."
    progress.start_over()
    notices = list(iter(progress.take_notice, None))
    if progress.unsaved:
        raise InputError("\n".join([*notices, "Nothing was erased."]))
    say("\n".join([*notices, done]))
