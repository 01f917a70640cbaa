"""The runs that a learner reaches by pressing one key a few times, without thinking."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

from gdtui.course.pins import changed_pin
from gdtui.course.quoted import PageRun
from gdtui.errors import InputError
from gdtui.lab.lab import Lab
from gdtui.lab.scene import Scene
from gdtui.lab.setup import END

FEW = 5

# For each key: the readout that a page hides to switch it off, and what it does.
KEYS: dict[str, tuple[str, Callable[[Lab], None]]] = {
    "n": ("", lambda lab: lab.step(1)),
    "p": ("", lambda lab: lab.step(-1)),
    "e": ("", lambda lab: lab.jump(END)),
    "r": ("", lambda lab: lab.jump(0)),
    "+": ("alpha", lambda lab: lab.nudge_alpha(1)),
    "-": ("alpha", lambda lab: lab.nudge_alpha(-1)),
    "m": ("method", lambda lab: lab.next_method()),
    "s": ("", lambda lab: lab.toggle_scale()),
    "H": ("", lambda lab: lab.move_start(0, -1)),
    "L": ("", lambda lab: lab.move_start(0, 1)),
    "J": ("", lambda lab: lab.move_start(1, -1)),
    "K": ("", lambda lab: lab.move_start(1, 1)),
    "b": ("", lambda lab: lab.start_here()),
    "*": ("", lambda lab: lab.random_start()),
    "v": ("", lambda lab: lab.next_view(1, comparisons=False)),
}


def blind_presses(run: PageRun, free: Collection[str]) -> Iterator[tuple[str, Scene]]:
    """Each run, with the presses that led to it in words. Anyone would then run it to its end."""
    lab = Lab(run.builder)
    lab.open(run.setup)
    keys = {key: press for key, (readout, press) in KEYS.items() if readout not in run.setup.hide}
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
                yield f"{said} and then 'e'", run.builder.build(replace(lab.setup, step=END))


def _press(act: Callable[[Lab, str], None], key: str, lab: Lab) -> None:
    act(lab, key)
