"""Reads and builds numbers, arrays, data frames and tensors alike, without importing any."""

from __future__ import annotations

import math
import numbers
import sys
from functools import lru_cache
from typing import Any

from .records import Excerpt

WATCHED = 64


def is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, getattr(torch, "Tensor", ()))


def plain(value: Any) -> Any:
    """A float or a numpy array, which may share the value's memory. None for anything else."""
    kind = type(value)
    if kind is float:
        return value
    try:
        if isinstance(value, numbers.Number):
            return None if kind is bool or isinstance(value, complex) else float(value)  # type: ignore[arg-type]
        if is_tensor(value):
            array = value.detach().cpu().numpy()
        elif hasattr(kind, "__array__"):
            array = sys.modules["numpy"].asarray(value)
        else:
            return None
        if array.dtype.kind not in "fiub" or not array.size:
            return None
        return array if array.ndim else float(array)
    except Exception:
        return None


def shape_of(value: Any) -> tuple[int, ...]:
    return () if type(value) is float else tuple(value.shape)


@lru_cache(maxsize=256)
def watched(shape: tuple[int, ...]) -> list[int]:
    """Flat indices: all of a small array, and an even grid over a large one."""
    size = math.prod(shape)
    if size <= WATCHED:
        return list(range(size))
    width = shape[-1]
    height = size // width
    columns = min(width, max(8, WATCHED // height))
    rows = min(height, WATCHED // columns)
    return [
        row * height // rows * width + column * width // columns
        for row in range(rows)
        for column in range(columns)
    ]


def entries(value: Any, shape: tuple[int, ...]) -> list[float]:
    """The watched entries of a plain value, broadcast to `shape`."""
    if type(value) is float:
        return [value] * len(watched(shape))
    if value.shape != shape:
        value = sys.modules["numpy"].broadcast_to(value, shape)
    chosen = value.ravel() if value.size <= WATCHED else value.flat[watched(shape)]
    found: list[float] = (chosen if chosen.dtype.kind == "f" else chosen.astype(float)).tolist()
    return found


def sample(value: Any) -> Excerpt | None:
    value = plain(value)
    return None if value is None else Excerpt(shape_of(value), entries(value, shape_of(value)))


def sample_of_list(items: list[Any]) -> Excerpt | None:
    """A list of numbers, or of equal rows of them, read as an array."""
    rows = items[:: len(items) // WATCHED + 1]
    if rows and all(type(row) in (int, float) and abs(row) < 1e300 for row in rows):
        return Excerpt((len(items),), [float(row) for row in rows])
    found = [sample_of_list(list(row)) for row in rows[:8] if type(row) in (list, tuple)]
    if found and all(row and len(row.shape) == 1 for row in found) and found[0]:
        return Excerpt(
            (len(items), *found[0].shape), [v for row in found if row for v in row.values]
        )
    return None


def shape_after(before: Any, parts: list[tuple[int, Any]]) -> tuple[int, ...]:
    shape = shape_of(before)
    for _, part in parts:
        if type(part) is not float and part.shape != shape:
            shape = sys.modules["numpy"].broadcast_shapes(shape, part.shape)
    return shape


def total(parts: list[tuple[int, Any]], shape: tuple[int, ...]) -> list[float]:
    """The watched entries of a signed sum. Python's own floats overflow without a warning."""
    columns = [[sign * entry for entry in entries(part, shape)] for sign, part in parts]
    return columns[0] if len(columns) == 1 else [sum(row) for row in zip(*columns)]


def label_text(index: Any) -> str:
    if type(index) is tuple:
        return ", ".join(map(label_text, index))
    if isinstance(index, str):
        return repr(str(index))
    return str(index) if isinstance(index, numbers.Integral) else ""


def spread(values: list[float], shape: tuple[int, ...]) -> Any:
    """A plain value with these watched entries, and zeros elsewhere."""
    if not shape:
        return values[0]
    array = sys.modules["numpy"].zeros(shape)
    array.flat[watched(shape)] = values
    return array


def duplicate(value: Any) -> Any:
    """A plain value that later changes to the original do not reach."""
    value = plain(value)
    return value if value is None or type(value) is float else value.copy()


def like(model: Any, value: Any) -> Any:
    """A plain value in a form that combines with `model` as the program's own would."""
    if is_tensor(model):
        dtype = model.dtype if model.is_floating_point() else None
        return sys.modules["torch"].as_tensor(value, dtype=dtype, device=model.device)
    return value


def is_single(value: Any) -> bool:
    return str(getattr(value, "dtype", "")).endswith(("float32", "float16"))


def has_nan(value: Any) -> bool:
    array = plain(value)
    return array is not None and bool((array != array).any())


def holds_integers(value: Any) -> bool:
    return "int" in str(getattr(value, "dtype", ""))
