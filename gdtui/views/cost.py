"""One gradient step against one solve, timed on this machine for more and more features."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

import numpy as np

from gdtui.engine import Problem
from gdtui.lab.builder import Job
from gdtui.lab.lab import Lab
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup
from gdtui.lab.tables import tabled
from gdtui.lab.view import Pane, Remark, Table, ViewKey
from gdtui.plots import axis
from gdtui.plots.chart import Chart
from gdtui.plots.pens import RIVALS
from gdtui.plots.picture import Picture, Space, text_picture
from gdtui.settings import Settings
from gdtui.text import num
from gdtui.text.lines import Line
from gdtui.views.parts.base import RunView

_LONG_ENOUGH = 0.004


@dataclass(frozen=True)
class Timing:
    """CPU seconds for one gradient step, and for one solve, with this many features."""

    ROWS: ClassVar[int] = 2_000
    SIZES: ClassVar[tuple[int, ...]] = (16, 32, 64, 128, 256, 512, 1024)
    PROJECTED: ClassVar[int] = 20_000

    features: int
    gradient: float
    solve: float

    def projected(self) -> "Timing":
        """This timing stretched to many more features, by the count of multiplications."""
        m, n, big = self.ROWS, self.features, self.PROJECTED
        growth = (m * big**2 + big**3) / (m * n**2 + n**3)
        return Timing(big, self.gradient * big / n, self.solve * growth)


@cache
def _measure(features: int) -> Timing:
    """Times the textbook forms of the methods, not the engine's shortcut."""
    random = np.random.default_rng(0)
    x, y = random.random((Timing.ROWS, features)), random.random(Timing.ROWS)
    w = np.zeros(features)
    gradient = _cpu_seconds(lambda: w - 0.01 * 2 / len(y) * (x.T @ (x @ w - y)))
    return Timing(features, gradient, _cpu_seconds(lambda: np.linalg.solve(x.T @ x, x.T @ y)))


def _cpu_seconds(work: Callable[[], object]) -> float:
    # CPU time, so that thirty other people on the machine do not change the answer.
    began, spent, repeats = time.process_time(), 0.0, 0
    while spent < _LONG_ENOUGH:
        work()
        spent, repeats = time.process_time() - began, repeats + 1
    return spent / repeats


class CostView(RunView):
    offered, shows_run = False, False

    def own_run(self, setup: Setup, problem: Problem) -> tuple[Settings, int]:
        return setup.settings, 0

    def is_slow(self, setup: Setup) -> bool:
        return setup.step > 0

    def build(self, scene: Scene, job: Job) -> Scene:
        timings = []
        for size in Timing.SIZES[: scene.setup.step]:
            job.on_progress(f"Timing {size} features", size / Timing.SIZES[-1])
            timings.append(_measure(size))
        return replace(scene, detail=tuple(timings))

    def playhead(self, scene: Scene) -> tuple[int, bool]:
        return len(scene.detail), len(scene.detail) == len(Timing.SIZES)

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw_table, prints=False)

    def history_pane(self, scene: Scene) -> Pane:
        return Pane(_draw_chart)

    def caption(self, scene: Scene) -> str:
        return "One gradient step against one solve, timed on this machine"

    def status(self, scene: Scene) -> Line:
        return [(f"{scene.step} of {len(Timing.SIZES)} sizes timed", "bold")]

    def tables(self, scene: Scene, parameters: int) -> list[Table]:
        return [_table(scene.detail)]

    def working(self, scene: Scene, width: int, rows: int) -> list[Line]:
        return []

    def remark(self, scene: Scene) -> Remark:
        more = " The last row is a projection." if scene.finished else ""
        return Remark("Real timings", f"CPU time on this machine, with 2,000 rows.{more}")

    def keys(self, scene: Scene) -> tuple[ViewKey, ...]:
        return (ViewKey(("n",), "n", "time the next"),)

    def step(self, lab: Lab, by: int) -> None:
        lab.advance(by)


def _seconds(seconds: float) -> str:
    for unit, size in (("min", 60), ("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{num(seconds / size, 2)} {unit}"
    return f"{num(seconds * 1e3, 2)} ms"


def _table(timings: tuple[Timing, ...]) -> Table:
    table = [["n", "gradient", "solve", "ratio"]]
    projection = [timings[-1].projected()] if len(timings) == len(Timing.SIZES) else []
    for timing in [*timings, *projection]:
        label = f"{'projected ' if timing in projection else ''}{timing.features}"
        ratio = f"{float(f'{timing.solve / timing.gradient:.2g}'):.0f}×"
        table.append([label, _seconds(timing.gradient), _seconds(timing.solve), ratio])
    return table


def _draw_table(scene: Scene, space: Space) -> Picture:
    header, *body = _table(scene.detail)
    lines = [[(" ", ""), *line] for line in tabled([header, *body[1 - space.height :]])]
    return text_picture(space, ["Time for n features", "Times"], lines)


def _draw_chart(scene: Scene, space: Space) -> Picture:
    sizes = [timing.features for timing in scene.detail]
    series = {
        "gradient step": [timing.gradient * 1e3 for timing in scene.detail],
        "solve": [timing.solve * 1e3 for timing in scene.detail],
    }
    known = [0.01, 10.0, *(value for values in series.values() for value in values)]
    places = np.log10(Timing.SIZES).tolist()
    ticks = tuple(zip(places, map(str, Timing.SIZES), strict=True))
    x = axis.Axis(places[0], places[-1], ticks, log=True)
    y = axis.logarithmic(min(known), max(known), space.height)
    chart = Chart(space, ["Milliseconds, log scales", "ms, log"], y, x, ("n", ""))
    for (label, values), pen in zip(series.items(), RIVALS, strict=False):
        chart.line(sizes, values, pen)
        chart.marks(sizes, values, pen)
        chart.key(pen, label)
    return chart.picture()


VIEW = CostView()
