"""The numbers and arrays that can be reached from a frame: finding, reading and setting them."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from types import FrameType, SimpleNamespace
from typing import Any

from . import values
from .records import LATEST, LoopVariable, Route

_LONGEST_CONTAINER = 400
_MOST_VISITS = 6000
_DEEPEST = 18  # Each level of a PyTorch model takes two.
_LARGEST_ARRAY = 2_000_000
_MODULE_FIELDS = ("_parameters", "_modules")  # where torch.nn.Module keeps what looks like fields


def reachable(
    frame: FrameType, files: Collection[str], skipped: Collection[str]
) -> Iterator[tuple[Route, Any]]:
    """Each number, array and list, by its shortest route."""
    names = {**frame.f_globals, **frame.f_locals}
    roots = [name for name in names if name[0] != "_" and name not in skipped]
    roots.sort(key=lambda name: name not in frame.f_locals)
    waiting: deque[tuple[Route, Any]] = deque(((name,), names[name]) for name in roots)
    seen: set[int] = set()
    for _ in range(_MOST_VISITS):
        if not waiting:
            return
        route, value = waiting.popleft()
        found = values.plain(value)
        if found is not None:
            if type(found) is float or found.size <= _LARGEST_ARRAY:
                yield route, value
        elif id(value) not in seen and len(route) < _DEEPEST:
            seen.add(id(value))
            if type(value) is list:
                yield route, value
            waiting += [((*route, step), part) for step, part in _parts(value, files)]


def _parts(value: Any, files: Collection[str]) -> Iterable[tuple[tuple[bool, Any], Any]]:
    if isinstance(value, (list, tuple, dict)):
        if len(value) > _LONGEST_CONTAINER:
            return ()
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [((False, key), part) for key, part in items if type(key) in (str, int)]
    kind = type(value)
    if kind.__module__ == "numpy" and getattr(value, "size", 0) <= _LONGEST_CONTAINER:
        is_row = getattr(value, "ndim", 0) == 1 and value.dtype.kind == "O"
        return _parts(list(value), files) if is_row else ()
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    is_theirs = file in files or kind.__module__ == "__main__"
    is_module = kind is not type and "_modules" in getattr(value, "__dict__", ())
    if not (is_theirs or is_module or kind is SimpleNamespace):
        return ()
    names = [*getattr(value, "__dict__", ()), *getattr(kind, "__slots__", ())]
    return [
        ((True, name), getattr(value, name, None))
        for name in names
        if not is_module or name in _MODULE_FIELDS or (name[0] != "_" and is_theirs)
    ]


def filled(table: Any, axis: int) -> int:
    """The number of rows, or of columns, up to the last one that is not all 0."""
    used = table.swapaxes(0, axis).reshape(table.shape[axis], -1).any(axis=1).nonzero()[0]
    return int(used[-1]) + 1 if len(used) else 1


def _index(owner: Any, key: Any) -> Any:
    if type(key) is not tuple:
        return key
    last = filled(owner, key[1]) - 1
    return (..., last) if key[1] else last


def name_of(route: Route, with_indices: bool = True) -> str:
    """As the learner would write it."""
    name, in_module = route[0], False
    for is_attribute, key in route[1:]:
        if in_module:
            name += f"[{key}]" if key.isdigit() else f".{key}"
        elif is_attribute and key not in _MODULE_FIELDS:
            name += f".{key}"
        elif not is_attribute and key not in LATEST:
            name += f"[{key!r}]" if with_indices or type(key) is str else "[…]"
        in_module = is_attribute and key in _MODULE_FIELDS
    while name.endswith("[…]"):
        name = name[:-3]
    return str(name)


class FrameState:
    def __init__(self, frame: FrameType) -> None:
        self.frame = frame

    def names(self) -> dict[str, Any]:
        return self.frame.f_locals

    def get(self, route: Route, names: dict[str, Any]) -> Any:
        """None if the route no longer leads anywhere."""
        try:
            value = names[route[0]] if route[0] in names else self.frame.f_globals[route[0]]
            for is_attribute, key in route[1:]:
                value = getattr(value, key) if is_attribute else value[_index(value, key)]
        except (LookupError, AttributeError, TypeError):
            return None
        return value

    def read(self, variable: LoopVariable) -> list[Any]:
        """Raises LookupError if the variable is gone."""
        names = self.names()
        found = [values.copied(self.get(route, names)) for route in variable.routes]
        if any(each is None for each in found):
            raise LookupError(variable.name)
        return found

    def write(self, variable: LoopVariable, new: list[Any]) -> None:
        for route, value in zip(variable.routes, new):
            old = self.get(route, self.names())
            value = values.overwritten(old, value)
            if value is not old:
                self._set(route, value)

    def _set(self, route: Route, value: Any) -> None:
        if len(route) == 1:
            return self._set_name(route[0], value)
        (is_attribute, key), owner = route[-1], self.get(route[:-1], self.names())
        if is_attribute:
            object.__setattr__(owner, key, value)
        elif isinstance(owner, tuple):
            items = list(owner)
            items[key] = value
            self._set(route[:-1], getattr(owner, "_make", tuple)(items))
        else:
            owner[_index(owner, key)] = value
        return None

    def _set_name(self, name: str, value: Any) -> None:
        names = self.names()
        (names if name in names else self.frame.f_globals)[name] = value
        # Before Python 3.13, f_locals is only a copy of a function's variables.
        if sys.version_info < (3, 13) and names is not self.frame.f_globals:
            import ctypes

            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(self.frame), 0)


def entry(parts: list[Any], index: int) -> float:
    """One number of a variable. NaN if its shape has changed so that there is none."""
    if type(parts[0]) is float:
        return parts[index] if index < len(parts) and type(parts[index]) is float else float("nan")
    return float(parts[0].flat[index]) if index < parts[0].size else float("nan")
