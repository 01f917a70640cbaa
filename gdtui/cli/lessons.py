"""The commands that list, print, write and check lessons."""

from pathlib import Path

import click

from gdtui.cli.common import (
    course_option,
    json_option,
    output_width,
    profile_option,
    say,
    say_json,
)
from gdtui.common.errors import InputError
from gdtui.common.files import ASSETS, LESSONS, write_new
from gdtui.text import count


@click.command("list")
@course_option
@profile_option
@json_option
def list_all(folder: Path | None, profile: str | None, as_json: bool) -> None:
    """List the lessons with your progress, and the built-in problems."""
    from gdtui.course.lessons.library import open_course
    from gdtui.inputs.catalogue import BUILT_IN

    course = open_course(folder)
    progress = course.progress(profile)
    tallies = [(lesson, *progress.tally(lesson)) for lesson in course.outlines]
    if notice := progress.take_notice():
        say(notice, err=True)
    if as_json:
        lessons = [
            {"number": number, "id": lesson.id, "title": lesson.title, "done": done, "total": total}
            for number, (lesson, done, total) in enumerate(tallies, 1)
        ]
        problems = [{"name": name, "about": about} for name, about in BUILT_IN.items()]
        say_json({"lessons": lessons, "problems": problems})
        return

    from gdtui.text.lines import columns

    rows = []
    for number, (lesson, done, total) in enumerate(tallies, 1):
        here = "▸" if progress.place and progress.place[0] == lesson.id else " "
        score = f"{done}/{total}{' ✓' if done == total else ''}" if total else ""
        rows.append([f"{here} {number:2}", lesson.id, lesson.title, score])
    lines = columns(rows, left=4)
    for index, title in sorted(course.parts.items(), reverse=True):
        lines[index:index] = ["", title]
    say("\n".join(["Lessons (gdtui learn LESSON)", *lines, ""]))
    rows = [[f"  {name}", about] for name, about in BUILT_IN.items()]
    say("\n".join(["Problems (gdtui lab PROBLEM)", *columns(rows, left=2)]))


@click.command()
@click.argument("lesson")
@course_option
def read(lesson: str, folder: Path | None) -> int:
    """Print a lesson and its runs as plain text."""
    from gdtui.course.lessons.library import locate
    from gdtui.course.lessons.transcript import transcript

    course, index, page = locate(lesson, folder)
    status = 0
    for chosen in course.lessons if index is None else [course.lesson(index)]:
        pages = chosen.pages if page is None else chosen.pages[page : page + 1]
        try:
            say("\n".join(transcript(chosen, pages, output_width())))
        except InputError as error:
            say(str(error), err=True)
            status = 2
    return status


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def new(file: Path) -> None:
    """Write a working lesson for you to edit."""
    import shlex

    file = file if file.suffix or file.is_dir() else file.with_name(file.name + ".md")
    write_new(file, (ASSETS / "template.md").read_text(encoding="utf-8"))
    name = shlex.quote(str(file))
    say(f"Wrote {file}.\nTry it:  gdtui learn {name}\nTest it: gdtui check {name}")


@click.command()
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
def check(path: Path | None) -> int:
    """Check a lesson or a folder of them; with no path, the shipped course."""
    from gdtui.course.lessons.check import check_course
    from gdtui.course.lessons.library import DEMOS, open_course

    courses = [open_course(folder) for folder in ([path] if path else [LESSONS, DEMOS])]
    faults = 0
    for course in courses:
        for fault in check_course(course):
            say(str(fault))
            faults += 1
    files = sum(len(course.paths) for course in courses)
    say(f"{count(files, 'file')} checked, {count(faults, 'fault')}.")
    return 1 if faults else 0
