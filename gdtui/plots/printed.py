"""Pictures as plain text, for the commands that print."""

from collections.abc import Sequence

from gdtui.plots.losses import Curve, loss_picture
from gdtui.plots.pens import BETTER, RUN
from gdtui.plots.picture import Picture, Space
from gdtui.text.lines import plain
from gdtui.text.palette import PLAIN_LOOK


def as_text(picture: Picture) -> list[str]:
    """With its border, which makes it two cells wider and taller than its space."""
    return [plain(line) for line in picture.framed()]


def comparison_curves(theirs: Sequence[float], correct: Sequence[float]) -> list[Curve]:
    return [Curve(correct, "correct", pen=BETTER), Curve(theirs, "yours", pen=RUN)]


def comparison(
    theirs: Sequence[float], correct: Sequence[float], width: int, height: int
) -> list[str]:
    """A learner's loss curve beside the right one."""
    space = Space(width - 2, height - 2, PLAIN_LOOK)
    return as_text(loss_picture(comparison_curves(theirs, correct), space))
