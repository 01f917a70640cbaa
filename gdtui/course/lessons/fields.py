"""The keys of a lesson's blocks: reading them, and rewriting the text that they hold."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from gdtui.common.errors import InputError, suggest
from gdtui.lab.setup import as_table
from gdtui.settings.readers import Reader

Holder = TypeVar("Holder")


class BadKey(InputError):
    """A fault that belongs to the line of one key of a block."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def read_fields(values: object, needed: Mapping[str, Reader], **optional: Reader) -> dict[str, Any]:
    readers = {**needed, **optional}
    read = {}
    for name, value in as_table(values).items():
        if name not in readers:
            raise BadKey(name, f"'{name}' does not belong here.{suggest(name, readers)}")
        try:
            read[name] = readers[name](value)
        except InputError as error:
            raise BadKey(name, f"{name}: {error}") from None
    if missing := [name for name in needed if name not in read]:
        raise InputError(f"'{missing[0]}' is missing.")
    return read


def map_text(holder: Holder, change: Callable[[str], object]) -> Holder:
    """A copy of nested tables, lists and records, with `change` applied to every string."""

    def mapped(value: Any) -> Any:
        if isinstance(value, str):
            return change(value)
        if isinstance(value, dict):
            return {key: mapped(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return getattr(value, "_make", type(value))(map(mapped, value))
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{f.name: mapped(getattr(value, f.name)) for f in fields(value)})
        return value

    result: Holder = mapped(holder)
    return result
