"""The changes of settings that turn a run into one with another method. None drops a setting."""

from gdtui.engine.verdict.finding import Fix
from gdtui.settings import RATE_SETTINGS, Settings

# Ways to finish that need no α from the learner, those that the course teaches first at the top.
FINISHERS: tuple[Fix, ...] = (
    {"method": "lstsq"},
    {"method": "newton"},
    {"method": "gd"},
    {"method": "newton", "line_search": "backtracking"},
    {"method": "bfgs"},
    {"method": "coordinate"},
)
DESCENDERS = FINISHERS[2:]  # those that are not drawn to a maximum

STEADY: Fix = dict.fromkeys(("decay", "schedule", "warmup"))
CHOSEN_RATE: Fix = STEADY | {"alpha": None}


def switch(choice: Fix) -> Fix:
    """Another method, with none of the settings that went with this one."""
    return dict.fromkeys((*RATE_SETTINGS, "batch", "grow", "epochs")) | choice


def only_changes(settings: Settings, fix: Fix) -> Fix:
    """Without the parts that `settings` already has."""
    changed = settings.changed(fix)
    return {
        name: value
        for name, value in fix.items()
        if getattr(changed, name) != getattr(settings, name)
        or (value is None and settings.was_given(name))
    }
