"""The command that sets drills."""

import sys
from typing import TYPE_CHECKING

import click

from gdtui.cli.common import blocks_option, output_width, profile_option, say
from gdtui.cli.interactive import learn
from gdtui.cli.terminal import has_terminal, take_over
from gdtui.course.practice.drills import TOPICS

if TYPE_CHECKING:
    from gdtui.tui.practice.controller import PracticeController
    from gdtui.tui.practice.screen import PracticeScreen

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
@blocks_option
def practice(
    topic: str | None, drills: int | None, seed: int | None, profile: str | None, blocks: bool
) -> int:
    """Practise with endless drills, led by what you got wrong.

    TOPIC is one of the topics below, or one kind of drill, such as adam or chain.
    Without a terminal, it prints each drill and reads a line as the answer.
    """
    from random import Random

    from gdtui.course.library import open_course
    from gdtui.course.practice.schedule import kinds_named
    from gdtui.course.practice.session import Practice
    from gdtui.course.progress import Progress

    progress = Progress(None) if drills else open_course().progress(profile)
    session = Practice(kinds_named(topic), progress, Random(seed))
    if has_terminal() and not drills:
        from gdtui.tui.practice.controller import PracticeController

        controller = PracticeController(session)
        status = take_over(lambda: controller, _screen, blocks)
        if lesson := controller.lesson_wanted:
            invoke = click.get_current_context().invoke
            status = invoke(learn, lesson=lesson, profile=profile, blocks=blocks)
        return status

    from gdtui.course.practice.printed import conversation, worksheet

    width = output_width()
    typed = (line.decode(errors="replace") for line in (sys.stdin.buffer if sys.stdin else ()))
    for text in (
        worksheet(session, drills, width) if drills else conversation(session, typed, width)
    ):
        say(text)
        sys.stdout.flush()
    progress.flush()
    while notice := progress.take_notice():
        say(notice, err=True)
    return 0


def _screen(controller: "PracticeController") -> "PracticeScreen":
    from gdtui.tui.practice.screen import PracticeScreen

    return PracticeScreen(controller)
