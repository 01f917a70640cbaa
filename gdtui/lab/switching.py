"""Which settings stay with a method, and which go along to the next one."""

from dataclasses import replace

from gdtui.methods import METHODS
from gdtui.settings import METHOD_OPTIONS, RATE_SETTINGS, Settings

# The methods that the method key cycles through, and that race unless others are named.
FIRST_METHODS = ("gd", "newton", "lstsq")
# The others are compared with this one.
BASELINE = FIRST_METHODS[0]


def with_method(settings: Settings, method: str, as_left: Settings | None = None) -> Settings:
    """A method that was used before gets back the settings that it was left with."""
    if as_left:
        own = {name: getattr(as_left, name) for name in (*RATE_SETTINGS, *METHOD_OPTIONS)}
        return replace(settings, method=method, **own)
    old, new = METHODS[settings.method], METHODS[method]
    # A rate suits one method only. So does an option that is part of what the old method is, as
    # its batch is for stochastic descent.
    dropped = [*RATE_SETTINGS, *old.defaults]
    if "batch" in dropped:
        dropped.append("grow")
    if old.adaptive != new.adaptive and "beta" in old.options:
        dropped.append("beta")  # it weighs an average in one, and a sum in the other
    return settings.changed({"method": method, **dict.fromkeys(dropped)})
