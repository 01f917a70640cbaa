"""Reads and builds numbers, arrays, data frames and tensors alike, without importing any."""

from __future__ import annotations

import math
import numbers
import struct
import sys
from typing import Any

from .records import ValueSummary

_ROWS_SUMMARISED = 256
_WRAPPED = ("data", "value", "val", "_value", "primal")  # where an autograd keeps its number


def is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_jax(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("jax"), "Array", ()))


def plain(value: Any) -> Any:
    """A float or a numpy array, which may share the value's memory. None for anything else."""
    kind = type(value)
    if kind is float:
        return value
    try:
        if is_tensor(value):
            array = value.detach().numpy()
        elif hasattr(kind, "__array__"):
            array = sys.modules["numpy"].asarray(value)
        else:
            is_real = isinstance(value, numbers.Number) and kind is not bool
            return float(value) if is_real else None
        if array.dtype.kind == "O" and array.size and isinstance(array.flat[0], float):
            array = array.astype(float)
        if array.dtype.kind not in "fiub" or not array.size:
            return None
        return array if array.ndim else float(array)
    except Exception:
        return None


def unwrapped(value: Any) -> Any:
    """As `plain`, but also for an object that wraps a value."""
    found = plain(value)
    if found is None:
        slots = (name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ()))
        fields = getattr(value, "__dict__", None) or set(slots)
        name = next((name for name in _WRAPPED if name in fields), None)
        return name and plain(getattr(value, name, None))
    return found


def number(value: Any) -> float | None:
    found = unwrapped(value)
    if found is None or type(found) is float:
        return found
    return float(found.flat[0]) if found.size == 1 else None


def shape_of(value: Any) -> tuple[int, ...]:
    return () if type(value) is float else tuple(value.shape)


def copied(value: Any) -> Any:
    """A plain value in double precision that later changes to the original do not reach."""
    value = plain(value)
    return value if value is None or type(value) is float else value.astype(float)


def fingerprint(value: Any) -> float:
    """Of a plain value. It is never NaN, so that it can be compared."""
    if type(value) is not float:
        flat = value.ravel()
        value = float(abs(flat[::2]).sum(dtype=float) + 2 * flat[1::2].sum(dtype=float))
    return math.inf if value != value else value


def packed(values: list[Any]) -> bytes:
    return b"".join(
        struct.pack("d", each) if type(each) is float else each.astype(float).tobytes()
        for each in values
    )


def unpacked(data: bytes, models: list[Any]) -> list[Any]:
    """The values of one variable: one array, or numbers."""
    if type(models[0]) is float:
        return list(struct.unpack(f"{len(models)}d", data))
    return [sys.modules["numpy"].frombuffer(data).reshape(models[0].shape).copy()]


def overwritten(old: Any, value: Any) -> Any:
    """`old` holding a plain value: itself if it can be changed in place, or else its like."""
    if is_tensor(old):
        tensor = sys.modules["torch"].as_tensor(value)
        if not old.is_floating_point():
            return tensor.float()
        old.data.copy_(tensor)
        return old
    module = type(old).__module__.partition(".")[0]
    if is_jax(old):  # Unlike asarray, this compiles nothing, which a fork could not do.
        is_weak = type(value) is float and old.weak_type
        array = value if is_weak else sys.modules["numpy"].asarray(value, old.dtype)
        return sys.modules["jax"].device_put(array)
    if type(value) is float and type(old).__name__ == "ndarray":
        return sys.modules["numpy"].asarray(value)
    if type(value) is float:
        return type(old)(value) if module == "numpy" and isinstance(old, float) else value
    if module == "pandas":
        return type(old)(value.copy(), *old.axes)
    if old.dtype.kind != "f" or not old.flags.writeable or old.shape != value.shape:
        return value.copy().view(type(old))
    old[...] = value
    return old


def standardised(data: Any) -> Any:
    """A copy in which each feature that varies has a mean of 0 and a spread of 1."""
    if isinstance(data, (list, tuple)):
        if isinstance(data[0], (list, tuple)):
            return [list(row) for row in zip(*map(standardised, zip(*data)))]
        mean = sum(data) / len(data)
        spread = math.sqrt(sum((each - mean) ** 2 for each in data) / len(data))
        return [(each - mean) / spread for each in data] if spread else list(data)
    table = copied(data)
    axis = int(_has_samples_in_columns(table))
    spreads = table.std(axis=axis, keepdims=True)
    is_constant = spreads == 0
    table = (table - table.mean(axis=axis, keepdims=True) * ~is_constant) / (spreads + is_constant)
    return overwritten(data.float().clone() if is_tensor(data) else data.copy(), table)


def _has_samples_in_columns(table: Any) -> bool:
    return bool(table.ndim == 2 and 4 * len(table) < table.shape[1])


def is_single(value: Any) -> bool:
    return str(getattr(value, "dtype", "")).endswith(("float32", "float16"))


def summary(value: Any) -> ValueSummary | None:
    if type(value) in (list, tuple):
        return _summary_of_list(value)
    found = unwrapped(value)
    if found is None:
        return None
    kind = "tensor" if is_tensor(value) else "frame" if hasattr(value, "iloc") else "array"
    if plain(value) is None:
        kind = "object"
    is_integer = type(value) is int or "int" in str(getattr(value, "dtype", ""))
    if type(found) is float:
        kind = "number" if kind == "array" else kind
        return ValueSummary(
            kind, (), found, found, is_integer, found % 1 == 0, found != found, (0, 0)
        )
    rows = found.T if _has_samples_in_columns(found) else found
    rows = rows[:: len(rows) // _ROWS_SUMMARISED + 1].astype(float)
    spreads = rows.std(axis=0)
    varying = spreads > 0
    sizes = (0.0, 0.0)
    if varying.any():
        squares = (rows * rows).mean(axis=0)
        sizes = (float(spreads[varying].min()), float(squares[varying].max() ** 0.5))
    low, high = float(found.min()), float(found.max())
    is_whole = bool((rows == rows.round()).all())
    return ValueSummary(kind, found.shape, low, high, is_integer, is_whole, low != low, sizes)


def _summary_of_list(items: Any) -> ValueSummary | None:
    """A list of numbers, or of equal rows of them, read as an array."""
    rows = items[:: len(items) // 16 + 1]
    is_table = bool(rows) and all(type(row) in (list, tuple) and len(row) <= 32 for row in rows)
    if not rows or (not is_table and any(type(row) in (list, tuple) for row in rows)):
        return None
    columns = [[*map(plain, each)] for each in (zip(*rows) if is_table else [rows])]
    flat = [entry for column in columns for entry in column]
    if not flat or any(type(entry) is not float for entry in flat):
        return None
    varying = [column for column in columns if max(column) > min(column)]
    spread = min(((max(column) - min(column)) / 3 for column in varying), default=0.0)
    size = max((sum(map(abs, column)) / len(column) for column in varying), default=0.0)
    shape = (len(items), len(columns)) if is_table else (len(items),)
    is_whole, has_nan = all(entry % 1 == 0 for entry in flat), any(map(math.isnan, flat))
    return ValueSummary(
        "list", shape, min(flat), max(flat), False, is_whole, has_nan, (spread, size)
    )
