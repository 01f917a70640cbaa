"""Learn gradient descent in a terminal, or from Python:

    run = gdtui.descend(f, start=[-1.2, 1], gradient=df, method="adam", alpha=0.05)
    run = gdtui.fit(X, y, model="logistic", l2=0.01)

See help(gdtui.descend), help(gdtui.fit) and help(gdtui.Result).
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "2.3.0"
__all__ = ["Result", "descend", "fit"]

if TYPE_CHECKING:
    from gdtui.api import Result, descend, fit
else:

    def __getattr__(name):
        # They need numpy, for which no command should wait.
        if name not in __all__:
            raise AttributeError(f"module 'gdtui' has no attribute '{name}'")
        return getattr(import_module("gdtui.api"), name)

    def __dir__():
        return [*__all__, "__version__"]
