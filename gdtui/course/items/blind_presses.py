"""The runs that a learner reaches by pressing one key a few times, without thinking."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

from gdtui.common.errors import InputError
from gdtui.course.items.pins import changed_pin
from gdtui.course.lessons.quoted import PageRun
from gdtui.lab.lab import Lab
from gdtui.lab.scene import Scene
from gdtui.lab.setup import END

FEW = 5

# For each key: the setting that it changes, if any, and what it does.
KEYS: dict[str, tuple[str, Callable[[Lab], None]]] = {
    "n": ("", lambda lab: lab.step(1)),
    "p": ("", lambda lab: lab.step(-1)),
    "e": ("", lambda lab: lab.jump(END)),
    "r": ("", lambda lab: lab.jump(0)),
    "+": ("alpha", lambda lab: lab.nudge_alpha(1)),
    "-": ("alpha", lambda lab: lab.nudge_alpha(-1)),
    ")": ("beta", lambda lab: lab.nudge_beta(1)),
    "(": ("beta", lambda lab: lab.nudge_beta(-1)),
    "m": ("method", lambda lab: lab.next_method()),
    "s": ("scale", lambda lab: lab.toggle_scale()),
    "H": ("start", lambda lab: lab.move_start(0, -1)),
    "L": ("start", lambda lab: lab.move_start(0, 1)),
    "J": ("start", lambda lab: lab.move_start(1, -1)),
    "K": ("start", lambda lab: lab.move_start(1, 1)),
    "b": ("start", lambda lab: lab.start_here()),
    "*": ("start", lambda lab: lab.random_start()),
    "v": ("", lambda lab: lab.next_view(1, comparisons=False)),
}


def blind_presses(
    run: PageRun, free: Collection[str], last_step: int
) -> Iterator[tuple[str, Scene]]:
    """Each run, with the presses that led to it in words.

    Anyone would then run it to its end. Beyond `last_step`, that can no longer meet the task.
    """
    lab = Lab(run.builder)
    lab.open(run.setup)
    # A page that hides a setting's readout also switches its keys off.
    usable = {"", *free} - set(run.setup.hide)
    keys = {key: press for key, (setting, press) in KEYS.items() if setting in usable}
    for own in lab.shown.viewer.keys(lab.shown):
        keys |= {key: partial(_press, own.act, key) for key in own.keys if own.act}
    for key, press in keys.items():
        lab.open(run.setup)
        for presses in range(1, FEW + 1):
            before = lab.setup
            try:
                press(lab)
            except InputError:
                break
            if lab.setup == before or changed_pin(free, run.setup, lab.shown):
                break
            said = f"{presses} {'presses' if presses > 1 else 'press'} of '{key}'"
            yield said, lab.shown
            if lab.setup.settings != run.setup.settings:
                ended = run.builder.build(replace(lab.setup, step=last_step, ghost=None))
                if ended.finished:
                    yield f"{said} and then 'e'", ended


def _press(act: Callable[[Lab, str], None], key: str, lab: Lab) -> None:
    act(lab, key)
