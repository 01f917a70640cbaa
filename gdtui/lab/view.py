"""What a view is. Each one lives in a file of gdtui/views, and is listed in `setup.VIEWS`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from gdtui.engine import Problem
from gdtui.plots.picture import Picture, Space
from gdtui.settings import Settings
from gdtui.text.lines import Line

if TYPE_CHECKING:
    from gdtui.lab.builder import Job
    from gdtui.lab.lab import Lab
    from gdtui.lab.scene import Scene
    from gdtui.lab.setup import Setup

Table = list[list[str]]
Reading = Callable[["Scene"], float | str | None]


class Pointer(NamedTuple):
    """The mouse with its button down: the cell under it, and how far it has just moved."""

    column: int
    row: int
    across: int = 0
    down: int = 0


@dataclass(frozen=True)
class Pane:
    draw: Callable[["Scene", Space], Picture]
    pointer: Callable[["Lab", Picture, Pointer], None] | None = None
    prints: bool = True  # False if the view's tables say the same in print


class ViewKey(NamedTuple):
    """Keys that a view takes over. With no `act`, it only says what they already do here."""

    keys: tuple[str, ...]
    label: str
    does: str
    act: Callable[["Lab", str], None] | None = None


class Remark(NamedTuple):
    """What a view says in place of the verdict."""

    headline: str
    text: str
    tone: Literal["good", "bad", "neutral"] = "neutral"


class View(ABC):
    """A view holds no state. Slow work belongs in `build`, which may run on another thread."""

    offered: ClassVar[bool] = True  # if not, a page must ask for it: the view key passes it by
    secret: ClassVar[bool] = False  # any other view would reveal what this one hides
    comparison: ClassVar[bool] = False  # it would give an open task's answer away
    by_hand: ClassVar[bool] = False  # the learner does the moving, so it cannot play or print
    shows_run: ClassVar[bool] = True  # it has a method, a rate, steps and a verdict
    sets_rate: ClassVar[bool] = False  # it tries many rates, so α is not one number
    sets_method: ClassVar[bool] = False
    start_prompt: ClassVar[str] = "start"
    needs: ClassVar[str] = ""  # in words, what a problem must have for `applies` to hold
    readings: ClassVar[Mapping[str, Reading]] = {}  # its own meanings for some of the readings

    def applies(self, problem: Problem) -> bool:
        return True

    def own_run(self, setup: "Setup", problem: Problem) -> tuple[Settings, int]:
        """The settings of the scene's run, and how far it is taken before `build` is called."""
        return setup.settings, setup.step

    def refuse_idle(self, setup: "Setup", problem: Problem) -> None:
        """Raises InputError for a setting that was given, and that this view would ignore."""
        return

    def is_slow(self, setup: "Setup") -> bool:
        """Whether `build` may go long without reporting progress, even on a small problem."""
        return False

    @abstractmethod
    def build(self, scene: "Scene", job: "Job") -> "Scene":
        """The scene with whatever else this view shows."""

    def playhead(self, scene: "Scene") -> tuple[int, bool]:
        """The step and whether it is the last. A race runs on until all its runs have finished."""
        runs = [scene.run, *(rival.run for rival in scene.rivals)]
        return max(run.step for run in runs), all(run.finished for run in runs)

    @abstractmethod
    def picture(self, scene: "Scene") -> Pane | None: ...

    @abstractmethod
    def history(self, scene: "Scene") -> Pane | None:
        """The smaller of the two pictures."""

    @abstractmethod
    def caption(self, scene: "Scene") -> str:
        """The problem in words."""

    @abstractmethod
    def status(self, scene: "Scene") -> Line: ...

    @abstractmethod
    def tables(self, scene: "Scene", parameters: int) -> list[Table]:
        """What the pictures show, for print, with at most so many parameters."""

    def results(self, scene: "Scene") -> dict[str, Any]:
        """What it adds to the JSON of a run."""
        return {}

    def working(self, scene: "Scene", width: int, rows: int) -> list[Line] | None:
        """What stands in for the arithmetic of the step."""
        return None

    def remark(self, scene: "Scene") -> Remark | None:
        return None

    def keys(self, scene: "Scene") -> tuple[ViewKey, ...]:
        return ()

    # What the keys that every view has do in this one.

    def step(self, lab: "Lab", by: int) -> None:
        lab.step_run(by)

    def nudge(self, lab: "Lab", direction: int) -> None:
        lab.nudge_rate(direction)

    def set_start(self, lab: "Lab", start: object) -> None:
        lab.change({"start": start})
