"""The topics of practice. A new topic is one file here and one line below."""

from typing import TYPE_CHECKING

from gdtui.common.registry import Registry

if TYPE_CHECKING:
    from gdtui.course.practice.drill import Topic

TOPICS: "Registry[Topic]" = Registry(
    "gdtui.course.practice.drills",
    {
        "step": ("step:TOPIC", "One step by hand"),
        "row": ("row:TOPIC", "One step on one row, for each loss"),
        "rate": ("rate:TOPIC", "The largest stable rate"),
        "derivative": ("derivative:TOPIC", "Derivatives"),
        "shapes": ("shapes:TOPIC", "Shapes of matrices"),
        "curves": ("curves:TOPIC", "Reading a loss curve"),
        "mend": ("mend:TOPIC", "Mending a broken run"),
    },
)
