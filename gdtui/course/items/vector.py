"""A question that is answered with several numbers, such as a gradient or a point."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from gdtui.course.items.card import Card
from gdtui.course.items.item import Situation
from gdtui.course.items.number import NumberQuestion, near
from gdtui.course.lessons.fields import BadKey
from gdtui.lab.setup import Setup, as_text, list_of
from gdtui.settings.readers import as_numbers


@dataclass(frozen=True, kw_only=True)
class VectorQuestion(NumberQuestion):
    names: tuple[str, ...] = ()

    @classmethod
    def recognises(cls, values: Mapping[str, Any]) -> bool:
        return isinstance(values.get("answer"), list)

    @classmethod
    def parse(cls, values: Mapping[str, Any], line: int, setup: Setup) -> Self:
        read = cls._fields(values, as_numbers, names=list_of(as_text), reading=list_of(as_text))
        size = len(read["answer"])
        lists = [(key, read[key]) for key in ("names", "reading") if key in read]
        for key, entries in lists + [("value", wrong.value) for wrong in read.get("wrong", ())]:
            if len(entries) != size:
                raise BadKey(key, f"{key}: it needs {size} entries, as the answer has.")
        return cls(line=line, **read)

    def _read(self, answer: str) -> Sequence[tuple[float, str]]:
        from gdtui.course.items.typed import read_quantities

        return read_quantities(answer, len(self.wanted), self.names)

    def _mistake(self, values: list[float]) -> tuple[str, str]:
        if near([-value for value in values], self.wanted, self.within):
            return "sign", "The sizes are right, but this points the opposite way."
        if near(sorted(values), sorted(self.wanted), self.within):
            return "order", "The numbers are right, but their order is not."
        names = self.names or [f"entry {number}" for number in range(1, len(values) + 1)]
        entries = zip(names, values, self.wanted, strict=True)
        off = [name for name, value, right in entries if not self.within.accepts(value, right)]
        if len(off) == len(values):
            return "all", self.otherwise or "No entry is right yet."
        return "some", f"Check {' and '.join(off)}. The rest is right. {self.otherwise}"

    def _asking(self, card: Card, situation: Situation) -> Card:
        entry = ", ".join(self.names) or f"Your {len(self.wanted)} numbers"
        return replace(card, entry=entry, openers="([")
