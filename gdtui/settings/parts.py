"""The registries of methods, step sizes and models."""

from typing import TYPE_CHECKING, Any

from gdtui.common.registry import Registry

if TYPE_CHECKING:
    from gdtui.engine.core.methods.method import Method
    from gdtui.engine.core.step_sizes.step_size import StepSize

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
        "bfgs": ("bfgs:BFGS", "BFGS"),
    },
)
SCHEDULES: "Registry[type[StepSize]]" = Registry(
    "gdtui.engine.core.step_sizes",
    {
        "inverse": ("schedules:Inverse", "inverse decay"),
        "exponential": ("schedules:Exponential", "exponential decay"),
        "cosine": ("schedules:Cosine", "a cosine schedule"),
    },
)
LINE_SEARCHES: "Registry[type[StepSize]]" = Registry(
    "gdtui.engine.core.step_sizes",
    {
        "backtracking": ("line_searches:Backtracking", "backtracking"),
        "exact": ("line_searches:Exact", "an exact line search"),
    },
)

# Without --model, the first model here that can predict the target is used.
MODELS: Registry[Any] = Registry(
    "gdtui.engine.core.models",
    {
        "linear": ("linear:Linear", "linear regression"),
        "logistic": ("logistic:Logistic", "logistic regression"),
        "softmax": ("softmax:Softmax", "softmax regression"),
        "network": ("network:Network", "neural network"),
    },
)

PENALTIES: Registry[Any] = Registry(
    "gdtui.engine.core.penalties",
    {
        "l2": ("l2:Ridge", "ridge"),
        "l1": ("l1:Lasso", "lasso"),
    },
)
