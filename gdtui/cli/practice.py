"""The command that sets drills."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gdtui.cli.classroom import class_option
from gdtui.cli.common import blocks_option, output_width, profile_option, say
from gdtui.cli.interactive import learn
from gdtui.cli.terminal import has_terminal, take_over
from gdtui.course.practice.drills import TOPICS

if TYPE_CHECKING:
    from gdtui.course.practice.session import Practice

_MOST_ON_A_WORKSHEET = 500
_TOPICS = "\b\nTopics:\n" + "\n".join(f"  {name:12}{TOPICS.title(name)}" for name in TOPICS)


@click.command(epilog=_TOPICS)
@click.argument("topic", required=False)
@click.option(
    "--worksheet",
    "drills",
    type=click.IntRange(1, _MOST_ON_A_WORKSHEET),
    metavar="N",
    help="Print N drills, and then their answers.",
)
@click.option("--seed", type=int, metavar="S", help="Draw the same numbers each time.")
@profile_option
@class_option
@blocks_option
def practice(
    topic: str | None,
    drills: int | None,
    seed: int | None,
    profile: str | None,
    class_folder: Path | None,
    blocks: bool,
) -> int:
    """Practise with endless drills, led by what you got wrong.

    TOPIC is one of the topics below, or one kind of drill, such as adam or chain.
    Without a terminal, it prints each drill and reads a line as the answer.
    """
    from random import Random

    from gdtui.course.lessons.library import open_course
    from gdtui.course.practice.printed import worksheet
    from gdtui.course.practice.schedule import kinds_named
    from gdtui.course.practice.session import Practice
    from gdtui.course.progress import Progress

    if drills:
        session = Practice(kinds_named(topic), Progress(None), Random(seed))
        say("\n".join(worksheet(session, drills, output_width())))
        return 0
    course = open_course()
    session = Practice(kinds_named(topic), course.progress(profile), Random(seed))
    with ExitStack() as leaving:
        membership = None
        if class_folder:
            from gdtui.course.classroom.membership import Membership

            membership = Membership(class_folder, course, session.progress)
            leaving.callback(membership.close)
        if not has_terminal():
            _converse(session)
            return 0
        from gdtui.tui.screens.practice.controller import PracticeController

        controller = PracticeController(session, membership)
        status = take_over(lambda: controller, blocks)
    if lesson := controller.lesson_wanted:
        options = {"profile": profile, "class_folder": class_folder, "blocks": blocks}
        status = click.get_current_context().invoke(learn, lesson=lesson, **options)
    return status


def _converse(session: "Practice") -> None:
    from gdtui.course.practice.printed import conversation

    typed = (line.decode(errors="replace") for line in (sys.stdin.buffer if sys.stdin else ()))
    for text in conversation(session, typed, output_width()):
        say(text)
        sys.stdout.flush()
    session.progress.flush()
    while notice := session.progress.take_notice():
        say(notice, err=True)
