"""The changes of settings that turn a run into one with another method."""

from gdtui.engine.verdict.finding import Fix
from gdtui.settings import DEFINITIONS, RATE_SETTINGS, Settings

# Ways to finish that need no α from the learner, those that the course teaches first at the top.
FINISHERS: tuple[Fix, ...] = (
    {"method": "lstsq"},
    {"method": "newton"},
    {"method": "gd"},
    {"method": "newton", "line_search": "backtracking"},
    {"method": "bfgs"},
    {"method": "coordinate"},
)


def _defaults(*names: str) -> Fix:
    return {name: DEFINITIONS[name].default for name in names}


def steady() -> Fix:
    """No schedule."""
    return _defaults("decay", "schedule", "warmup")


def switch(choice: Fix) -> Fix:
    """Another method, with none of the settings that went with this one."""
    return _defaults(*RATE_SETTINGS, "batch", "grow", "epochs") | choice


def only_changes(settings: Settings, fix: Fix) -> Fix:
    """Without the parts that `settings` already has."""
    changed = settings.changed(fix)
    return {name: fix[name] for name in fix if getattr(changed, name) != getattr(settings, name)}
