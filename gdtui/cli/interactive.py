"""The commands that take over the screen."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gdtui.cli.classroom import class_option
from gdtui.cli.common import blocks_option, course_option, profile_option, progress_on_stderr, say
from gdtui.cli.problem_options import ProblemCommand, read_setup, settings_options, view_options
from gdtui.cli.terminal import take_over
from gdtui.common.errors import InputError, suggest

if TYPE_CHECKING:
    from gdtui.lab.builder import SceneBuilder
    from gdtui.lab.setup import Setup
    from gdtui.tui.screens.main.session import Session


@click.command()
@click.argument("lesson", required=False)
@course_option
@profile_option
@class_option
@blocks_option
def learn(
    lesson: str | None,
    folder: Path | None,
    profile: str | None,
    class_folder: Path | None,
    blocks: bool,
) -> int:
    """Open a lesson, a Markdown file, or a folder of them as a course.

    LESSON is an id or a number; newton:3 is that lesson's third page.
    """
    from gdtui.course.lessons.library import locate, open_course

    course, index, page = locate(lesson, folder) if lesson else (open_course(folder), None, None)
    progress = course.progress(profile)

    def prepare() -> "Session":
        from gdtui.course.study import Study
        from gdtui.lab.lab import Lab
        from gdtui.tui.screens.main.session import Session

        study = Study(course, progress, Lab())
        place = study.saved_place()
        if index is not None and (page is not None or len(course.paths) > 1):
            place = (index, page or 0)
        study.open(*place)
        session = Session(study.lab, study)
        if class_folder:
            from gdtui.course.classroom.membership import Membership

            session.membership = Membership(class_folder, course, progress)
        return session

    return take_over(prepare, blocks)


@click.command(cls=ProblemCommand)
@click.argument("problem", default="bowl")
@settings_options
@view_options
@click.option("--step", metavar="N", help="Open at this step, or at the end.")
@click.option("--play", is_flag=True, default=None, help="Start it moving.")
@blocks_option
def lab(problem: str, blocks: bool, **flags: Any) -> int:
    """Open the live panel alone, on a built-in problem, a data file or a formula.

    \b
    Examples:
      gdtui lab penguins
      gdtui lab "x^4 - 2x^2 + 0.5x" --start 0.3 --play
      gdtui lab houses.csv --x size --y price --view race
    """
    return open_panel(read_setup(problem, flags), blocks)


def open_panel(setup: "Setup", blocks: bool = False, builder: "SceneBuilder | None" = None) -> int:
    """A `builder` that has made this run already spares the work of making it again."""

    def prepare() -> "Session":
        from gdtui.lab.lab import Lab
        from gdtui.tui.screens.main.session import Session

        panel = Lab(builder)
        with progress_on_stderr() as on_progress:
            panel.builder.build_as_asked(setup, on_progress)
        panel.open(setup)
        return Session(panel)

    return take_over(prepare, blocks, data_on_stdin=setup.problem == "-")


@click.command()
@click.argument("name", required=False)
@blocks_option
def demo(name: str | None, blocks: bool) -> int:
    """Play a captioned demo, or any lesson file. With no name, list the demos."""
    from gdtui.course.lessons.library import DEMOS, Course, open_course
    from gdtui.course.progress import Progress
    from gdtui.text.lines import columns

    demos = open_course(DEMOS)
    if name is None:
        say("\n".join(columns([[lesson.id, lesson.title] for lesson in demos.outlines], left=2)))
        return 0
    if name in demos.ids:
        path = demos.paths[demos.find(name)]
    elif not (path := Path(name[:4000])).suffix:
        advice = suggest(name, demos.ids) or f" The demos are {', '.join(demos.ids)}."
        raise InputError(f"There is no demo '{name}'.{advice}")
    course = Course("demo", name, [path])

    def prepare() -> "Session":
        from gdtui.course.study import Study
        from gdtui.lab.lab import Lab
        from gdtui.tui.screens.main.session import Session

        study = Study(course, Progress(None), Lab())
        study.open(0)
        return Session(study.lab, study, is_demo=True)

    return take_over(prepare, blocks)
