"""The registries of methods, step sizes, models and losses, and how a part declares a setting."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from gdtui.common.registry import Registry
from gdtui.settings.readers import Reader

if TYPE_CHECKING:
    from gdtui.engine.core.losses.loss import Loss
    from gdtui.engine.core.methods.method import Method
    from gdtui.engine.core.models.model import Model
    from gdtui.engine.core.step_sizes import StepSize

METHODS: "Registry[type[Method]]" = Registry(
    "gdtui.engine.core.methods",
    {
        "gd": ("gradient_descent:GradientDescent", "gradient descent"),
        "newton": ("newton:Newton", "Newton"),
        "lstsq": ("least_squares:LeastSquares", "least squares"),
        "coordinate": ("coordinate:CoordinateDescent", "coordinate descent"),
        "sgd": ("stochastic:StochasticDescent", "stochastic descent"),
        "momentum": ("momentum:Momentum", "momentum"),
        "nesterov": ("nesterov:Nesterov", "Nesterov"),
        "adagrad": ("adagrad:AdaGrad", "AdaGrad"),
        "rmsprop": ("rmsprop:RMSProp", "RMSProp"),
        "adam": ("adam:Adam", "Adam"),
        "adamw": ("adamw:AdamW", "AdamW"),
        "bfgs": ("bfgs:BFGS", "BFGS"),
        "cg": ("conjugate_gradient:ConjugateGradient", "conjugate gradient"),
    },
)
SCHEDULES: "Registry[type[StepSize]]" = Registry(
    "gdtui.engine.core",
    {
        "inverse": ("step_sizes:Inverse", "inverse decay"),
        "exponential": ("step_sizes:Exponential", "exponential decay"),
        "cosine": ("step_sizes:Cosine", "a cosine schedule"),
    },
)
LINE_SEARCHES: "Registry[type[StepSize]]" = Registry(
    "gdtui.engine.core",
    {
        "backtracking": ("line_searches:Backtracking", "backtracking"),
        "exact": ("line_searches:Exact", "an exact line search"),
    },
)
# Without --model, the first model here that can predict the target is used.
MODELS: "Registry[type[Model]]" = Registry(
    "gdtui.engine.core.models",
    {
        "linear": ("linear:Linear", "linear regression"),
        "logistic": ("logistic:Logistic", "logistic regression"),
        "softmax": ("softmax:Softmax", "softmax regression"),
        "network": ("network:Network", "neural network"),
        "poisson": ("poisson:Poisson", "Poisson regression"),
        "FORMULA": ("gdtui.inputs.formula.model:FormulaModel", "a formula"),
    },
)
NAMED_MODELS = tuple(name for name in MODELS if name != "FORMULA")
# These can be chosen for a model that predicts a number.
LOSSES: "Registry[type[Loss]]" = Registry(
    "gdtui.engine.core.losses",
    {
        "mse": ("squared:SquaredError", "the mean squared error"),
        "half-mse": ("squared:HalfSquaredError", "half of the mean squared error"),
        "sse": ("squared:SummedSquaredError", "the sum of the squared errors"),
        "mae": ("absolute:AbsoluteError", "the mean absolute error"),
        "huber": ("huber:Huber", "Huber's loss"),
    },
)
PENALTIES = ("l2", "l1")


def model_named(text: str | None) -> "type[Model]":
    """Any text that is not the name of a model is a formula."""
    return MODELS[text if text in MODELS and text else "FORMULA"]


class Setting:
    """It is at once a flag, a key of a `lab` block, a keyword in Python and a row in the app."""

    def __init__(
        self,
        name: str,
        default: Any,
        read: Reader,
        shape: str,
        meaning: str,
        symbol: str = "",
        always_shown: bool = True,
    ) -> None:
        self.name, self.default, self.read = name, default, read
        self.shape = shape  # what stands for its value in the help; empty for a switch
        self.meaning = meaning
        self.symbol = symbol  # how the panel's caption names it, if it does
        self.always_shown = always_shown and bool(symbol)  # or only if it differs from its default

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type) -> Any:
        return self.default


# Each part's own settings, once its file has been imported, and the first part to declare each.
DECLARED: dict[str, tuple[Setting, "type[Part]"]] = {}


class Part:
    """What methods, step sizes, models and losses have in common."""

    declares: ClassVar[tuple[Setting, ...]] = ()  # its own settings
    options: ClassVar[tuple[str, ...]] = ()  # the optional shared settings that it uses
    shapes_problem: ClassVar[bool] = False  # its settings change the loss, and not only the run

    def __init_subclass__(cls) -> None:
        for own in cls.declares:
            if DECLARED.setdefault(own.name, (own, cls))[0] is not own:
                raise TypeError(f"Another part declares '{own.name}'. Import that, or rename this.")

    @classmethod
    def uses(cls, name: str) -> bool:
        return name in cls.options or any(name == own.name for own in cls.declares)


def bound(function: Callable[..., Any], settings: object, /, **offered: Any) -> Callable[..., Any]:
    """`function`, with each keyword-only argument filled in by name: as offered, or as set."""
    code = function.__code__
    names = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    values = {name: offered[name] if name in offered else getattr(settings, name) for name in names}
    return partial(function, **values) if values else function
