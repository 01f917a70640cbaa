"""The registries of methods and of step sizes."""

from typing import TYPE_CHECKING

from gdtui.registry import Registry

if TYPE_CHECKING:
    from gdtui.engine.methods.method import Method
    from gdtui.engine.step_sizes.step_size import StepSize

METHODS: "Registry[type[Method]]" = Registry(
    "gdtui.engine.methods",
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
        "bfgs": ("bfgs:BFGS", "BFGS"),
    },
)
SCHEDULES: "Registry[type[StepSize]]" = Registry(
    "gdtui.engine.step_sizes",
    {
        "inverse": ("schedules:Inverse", "inverse decay"),
        "exponential": ("schedules:Exponential", "exponential decay"),
        "cosine": ("schedules:Cosine", "a cosine schedule"),
    },
)
LINE_SEARCHES: "Registry[type[StepSize]]" = Registry(
    "gdtui.engine.step_sizes",
    {
        "backtracking": ("line_searches:Backtracking", "backtracking"),
        "exact": ("line_searches:Exact", "an exact line search"),
    },
)
