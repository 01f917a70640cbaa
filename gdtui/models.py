"""The registries of models and penalties."""

from typing import Any

from gdtui.registry import Registry

# Without --model, the first model here that can predict the target is used.
MODELS: Registry[Any] = Registry(
    "gdtui.engine.models",
    {
        "linear": ("linear:Linear", "linear regression"),
        "logistic": ("logistic:Logistic", "logistic regression"),
        "softmax": ("softmax:Softmax", "softmax regression"),
        "network": ("network:Network", "neural network"),
    },
)

PENALTIES: Registry[Any] = Registry(
    "gdtui.engine.penalties",
    {
        "l2": ("l2:Ridge", "ridge"),
        "l1": ("l1:Lasso", "lasso"),
    },
)
