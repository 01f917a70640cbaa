"""The registry of models."""

from typing import Any

from gdtui.registry import Registry

MODELS: Registry[Any] = Registry(
    "gdtui.engine",
    {
        "linear": ("objectives.data_fit:Linear", "linear regression"),
        "logistic": ("objectives.data_fit:Logistic", "logistic regression"),
    },
)
