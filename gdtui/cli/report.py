"""`gdtui report` and `gdtui reset`."""

import sys
from pathlib import Path

import click

from gdtui.cli.common import course_option, json_option, profile_option, say, say_json
from gdtui.common.errors import InputError


@click.command()
@click.argument(
    "files", nargs=-1, type=click.Path(path_type=Path, readable=False), metavar="[FOLDER|FILE]..."
)
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print a CSV with a row for each item.")
@click.option("--gradebook", is_flag=True, help="Print a CSV with a row for each learner.")
@profile_option
@course_option
def report(
    files: tuple[Path, ...],
    as_json: bool,
    as_csv: bool,
    gradebook: bool,
    profile: str | None,
    folder: Path | None,
) -> None:
    """Show your record or, given a folder or files of records, a class's.

    \b
    Examples:
      gdtui report
      gdtui report --json > ada.json        to hand in
      gdtui report handed-in/*.json --csv
      gdtui report /shared/lab1 --gradebook > marks.csv
    """
    if files and as_json:
        raise InputError("--json prints your own record. For a class, use --csv or --gradebook.")
    if as_csv and gradebook:
        raise InputError("--csv and --gradebook print different tables. Choose one.")
    if (as_csv or gradebook) and not files:
        raise InputError(
            "--csv and --gradebook are for a class: name its folder or its handed-in files. "
            "For your own record, use --json."
        )
    if files:
        _report_class(files, folder, as_csv, gradebook)
    else:
        _report_learner(as_json, profile, folder)


def _report_learner(as_json: bool, profile: str | None, folder: Path | None) -> None:
    from gdtui.course.lessons.library import open_course
    from gdtui.course.progress.report import describe, hand_in, learner

    course = open_course(folder)
    for lesson in () if course.is_shipped else course.lessons:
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
        say_json(hand_in(course, progress, learner(progress)))
    else:
        say("\n".join(describe(course, progress)))


def _report_class(
    files: tuple[Path, ...], folder: Path | None, as_csv: bool, gradebook: bool
) -> None:
    from gdtui.course.classroom.cohort import gather
    from gdtui.course.classroom.folder import read_all
    from gdtui.course.classroom.marking import marked_again
    from gdtui.course.classroom.tables import describe, gradebook_rows, item_rows
    from gdtui.text.spreadsheet import write_for_excel

    records, troubles = read_all(files)
    if not records:
        raise InputError("\n".join(troubles) or f"There are no records in {files[0]}.")
    cohorts, notes = gather(records)
    cohorts, remarks = marked_again(cohorts, folder)
    if gradebook and any(cohort.records[0].unchecked is None for cohort in cohorts):
        remarks.append(
            "Where 'marks changed' is empty, the record was trusted. "
            "To mark its answers again, add --course FOLDER."
        )
    if as_csv or gradebook:
        write_for_excel(sys.stdout, (gradebook_rows if gradebook else item_rows)(cohorts))
    else:
        say("\n\n".join("\n".join(describe(cohort)) for cohort in cohorts))
    for note in troubles + notes + remarks:
        say(note, err=True)


@click.command()
@click.option("--yes", is_flag=True, help="Do not ask first.")
@profile_option
@course_option
def reset(yes: bool, profile: str | None, folder: Path | None) -> None:
    """Erase your progress in a course, and start over."""
    from gdtui.course.lessons.library import open_course
    from gdtui.course.progress.report import learner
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
