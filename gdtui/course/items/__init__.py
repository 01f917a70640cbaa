"""The kinds of question, task and exercise. A new kind is one file here and one line below.

Reading a lesson does not need the engine, so these files import it only when they use it.
"""

from collections.abc import Mapping
from typing import Any

from gdtui.common.errors import InputError, suggest
from gdtui.common.registry import Registry
from gdtui.course.items.item import Item, ItemState, Marking, Situation
from gdtui.lab.setup import Setup

__all__ = ["ITEM_KINDS", "Item", "ItemState", "Marking", "Situation", "read_item"]

# A block is of the first kind that recognises it.
ITEM_KINDS: Registry[type[Item]] = Registry(
    "gdtui.course.items",
    {
        "select-all": ("select_all:SelectAll", "several choices to tick"),
        "choice": ("choice:ChoiceQuestion", "one choice"),
        "vector": ("vector:VectorQuestion", "several numbers"),
        "number": ("number:NumberQuestion", "a number"),
        "task": ("task:Task", "a run that meets a goal"),
        "exercise": ("exercise:Exercise", "a program to write"),
        "formula": ("formula:FormulaQuestion", "a formula"),
    },
)


def read_item(
    fence: str, values: Mapping[str, Any], line: int = 0, setup: Setup | None = None
) -> Item:
    for kind in ITEM_KINDS.values():
        if kind.kind == fence and kind.recognises(values):
            return kind.parse(values, line, setup or Setup())
    advice = "".join(suggest(key, ("choice", "answer", "formula")) for key in values)
    raise InputError(
        f"A question needs either [[choice]] tables, an 'answer' or a 'formula'.{advice}"
    )
