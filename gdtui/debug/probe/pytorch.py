"""What PyTorch's own records say about a program."""

from __future__ import annotations

from typing import Any

from . import values

_MOST_NODES = 2000
_RESHAPING = ("View", "Reshape", "Squeeze", "Unsqueeze", "T", "UnsafeView", "Transpose")
_LINEAR = ("Addmm", "Mm")
_SQUASHING = ("Softmax", "Sigmoid")
_TAKING_SCORES = ("LogSoftmax", "BinaryCrossEntropyWithLogits", *_SQUASHING)


def is_parameter(value: Any) -> bool:
    return values.is_tensor(value) and value.requires_grad and value.is_leaf


def _name(node: Any) -> str:
    return type(node).__name__.partition("Backward")[0]


def _inputs(node: Any) -> list[Any]:
    """The operations before this one, past any that only change the shape."""
    found = []
    for earlier, _ in node.next_functions:
        if earlier is not None:
            found += _inputs(earlier) if _name(earlier) in _RESHAPING else [earlier]
    return found


def patterns(loss: Any) -> set[str]:
    """The pairs of operations in the graph of a loss that seldom belong together."""
    found: set[str] = set()
    waiting, seen = [loss.grad_fn], {None}
    while waiting and len(seen) < _MOST_NODES:
        node = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        name, inputs = _name(node), _inputs(node)
        earlier = {*map(_name, inputs)}
        if name in _LINEAR and earlier.intersection(_LINEAR):
            found.add("linear twice")
        if name in _TAKING_SCORES and earlier.intersection((*_SQUASHING, "Relu", "Tanh")):
            found.add("squashed scores")
        if name == "NllLoss" and "Softmax" in earlier:
            found.add("no logarithm")
        if name.endswith("Softmax") and getattr(node, "_saved_dim", None) == 0:
            found.add("softmax down the rows")
        if name.endswith(("Loss", "Entropy")) or name == "Sub":
            found.update(f"ends in {each}" for each in earlier & {*_SQUASHING, "Relu", "Tanh"})
        waiting += inputs
    return found
