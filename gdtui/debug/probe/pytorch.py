"""Hooks on backward(), optimisers and loss functions, for a program that has imported PyTorch."""

from __future__ import annotations

import functools
import sys
import weakref
from collections.abc import Callable
from typing import Any

from . import values
from .recorder import Recorder
from .records import Backward

_BACKWARDS_KEPT_WHOLE = 40
_MOST_LEAVES = 64


def _leaves(loss: Any) -> list[Any]:
    """The tensors whose .grad a backward pass from `loss` fills."""
    found, seen, waiting = [], set[Any](), [loss.grad_fn]
    while waiting and len(seen) < 20_000:
        node = waiting.pop()
        if node is not None and node not in seen:
            seen.add(node)
            found += [node.variable] if hasattr(node, "variable") else []
            waiting += [following for following, _ in node.next_functions]
    return found[:_MOST_LEAVES]


def _has_gradient(tensor: Any) -> bool:
    return tensor.grad is not None and not tensor.grad.is_sparse and bool(tensor.grad.any())


class TorchHooks:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.torch: Any = None
        self._backwards = self._due = 0
        self._stepping = False
        self._optimisers: list[Any] = []
        self._unused = False  # whether no step has used the newest gradient yet
        self._wrapped: weakref.WeakSet[Any] = weakref.WeakSet()

    def install(self) -> None:
        """Does nothing until the program has imported PyTorch, or if it was done before."""
        torch = sys.modules.get("torch")
        if self.torch or not hasattr(torch, "optim"):
            return
        self.torch = torch
        optim, functional = self.torch.optim, self.torch.nn.functional
        self._wrap(self.torch.Tensor, "backward", self._backward)
        self._wrap(self.torch, "broadcast_tensors", self._broadcast)
        self._wrap(functional, "binary_cross_entropy_with_logits", self._cross_entropy)
        self._wrap(optim.Optimizer, "zero_grad", self._zero_grad)
        self._wrap(self.torch.nn.Module, "zero_grad", self._zero_grad)
        for kind in vars(optim).values():
            if isinstance(kind, type) and optim.Optimizer in kind.__mro__[1:]:
                self._wrap(kind, "__init__", self._created)
                if "step" in vars(kind):
                    self._wrap(kind, "step", self._step)

    @staticmethod
    def _wrap(owner: Any, name: str, hook: Callable[..., Any]) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def wrapper(*arguments: Any, **options: Any) -> Any:
            return hook(original, *arguments, **options)

        setattr(owner, name, wrapper)

    def _created(self, original: Any, optimiser: Any, *arguments: Any, **options: Any) -> None:
        original(optimiser, *arguments, **options)
        self._optimisers = [weakref.ref(optimiser)]

    def _backward(self, original: Any, loss: Any, *arguments: Any, **options: Any) -> Any:
        recorder = self.recorder
        site, plan = recorder.caller("backward"), recorder.replay and recorder.replay.plan
        recorder.note(site, loss)
        self._backwards += 1
        leaves: list[Any] = []
        reached: list[bool] = []
        if self._backwards > self._due and not self._stepping:
            self._due = self._backwards + self._backwards // _BACKWARDS_KEPT_WHOLE * 8
            leaves = _leaves(loss)
            samples = [values.sample(leaf) for leaf in leaves]
            seen = [sample.values if sample else [] for sample in samples]
            leftover = [_has_gradient(leaf) for leaf in leaves]
            recorder.run.backwards.append(
                Backward(site, recorder.tick, recorder.top, seen, leftover, reached)
            )
        if plan and (plan.clear_gradients or plan.force_step):
            for leaf in _leaves(loss):
                leaf.grad = None
        result = original(loss, *arguments, **options)
        reached += map(_has_gradient, leaves)
        self._unused = True
        if plan and plan.force_step:
            self._force_step(loss)
        return result

    def _force_step(self, loss: Any) -> None:
        """Steps the tensors that the loss really uses, with the program's own optimiser."""
        optimiser = self._optimisers[0]() if self._optimisers else None
        if optimiser:
            optimiser.param_groups[0]["params"] = _leaves(loss)
            self._stepping = True
            optimiser.step()
            self._stepping = False

    def _zero_grad(self, original: Any, *arguments: Any, **options: Any) -> Any:
        if self._unused:
            self.recorder.event("wiped", self.recorder.caller("zero_grad"))
        return original(*arguments, **options)

    def _step(self, original: Any, optimiser: Any, *arguments: Any, **options: Any) -> Any:
        if self._stepping:
            return original(optimiser, *arguments, **options)
        recorder = self.recorder
        site = recorder.caller("optimiser")
        track = recorder.tracks.get(site) or recorder.new_track(site, None)
        groups = optimiser.param_groups
        tensors = [each for group in groups for each in group["params"] if each.requires_grad]
        names: list[Any] = [None] * len(tensors)
        if optimiser not in self._wrapped:
            self._wrapped.add(optimiser)
            names = self._names(tensors)
            recorder.run.series.setdefault(site, []).append((recorder.tick, float(groups[0]["lr"])))
        before = [values.duplicate(tensor) for tensor in tensors]
        self._stepping, self._unused = True, False
        try:
            result = original(optimiser, *arguments, **options)
        finally:
            self._stepping = self._unused = False
        for tensor, old, name in zip(tensors, before, names):
            recorder.changed_in_place(track, tensor, old, name)
        return result

    def _names(self, tensors: list[Any]) -> list[str]:
        known: dict[int, str] = {}
        frame: Any = sys._getframe()
        while frame:
            if frame.f_code.co_filename in self.recorder.files:
                for name, value in [*frame.f_locals.items(), *frame.f_globals.items()]:
                    known.setdefault(id(value), name)
                    if isinstance(value, self.torch.nn.Module):
                        for part, tensor in value.named_parameters(name):
                            known.setdefault(id(tensor), part)
            frame = frame.f_back
        return [known.get(id(each), f"parameter {n}") for n, each in enumerate(tensors, 1)]

    def _broadcast(self, original: Any, *tensors: Any) -> Any:
        """The squared and absolute losses pair predictions with targets through this."""
        if len(tensors) != 2:
            return original(*tensors)
        site = self.recorder.caller("-")
        return original(self.recorder.left(site, tensors[0]), self.recorder.right(site, tensors[1]))

    def _cross_entropy(self, original: Any, *arguments: Any, **options: Any) -> Any:
        if len(arguments) >= 2:
            site = self.recorder.caller("-")
            self.recorder.left(site, arguments[0].detach().sigmoid())
            arguments = (arguments[0], self.recorder.right(site, arguments[1]), *arguments[2:])
        return original(*arguments, **options)
