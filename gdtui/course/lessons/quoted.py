"""Numbers that a lesson quotes from a run, as in 147.3<!--= loss step=1 -->."""

import re
import shlex
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from gdtui.common.errors import InputError
from gdtui.course.items.tolerance import Tolerance
from gdtui.lab.setup import Setup
from gdtui.text import num

if TYPE_CHECKING:
    from gdtui.lab.builder import SceneBuilder

_MARK = re.compile(r"<!--=([^<>]*)-->")
_NUMBER_BEFORE = re.compile(r"([-−]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[-−+]?\d+)?)[*`$%°]*$")
_LONGEST_NUMBER = 40
_SWITCHES = {"true": True, "false": False}


class PageRun(NamedTuple):
    """A page's setup, with the means to run it."""

    setup: Setup
    builder: "SceneBuilder"

    def gives(self, request: str) -> float:
        """`request` is a reading's name, then any changes to the setup: 'w step=3'."""
        from gdtui.lab.readings import reading

        try:
            name, *changes = shlex.split(request)
        except ValueError:
            raise InputError(f"'{request}' should be like 'loss step=3 alpha=0.1'.") from None
        pairs = (change.partition("=") for change in changes)
        values = {
            key: _SWITCHES.get(text, None if text == "default" else text) for key, _, text in pairs
        }
        setup = Setup(base=self.setup.base) if "problem" in values else self.setup
        value = reading(self.builder.build(setup.changed(values)), name)
        if value is None or isinstance(value, str):
            raise InputError(f"'{name}' is not a number on this run.")
        return value


class Claim(NamedTuple):
    """A number that the text quotes, and the reading that should give it."""

    line: int
    quoted: str
    reading: str

    def check(self, run: PageRun) -> None:
        if not self.quoted:
            raise InputError("A <!--= … --> comment must come straight after the number it checks.")
        quoted, actual = _decimal(self.quoted), run.gives(self.reading)
        half_a_digit = float(Decimal(5).scaleb(int(quoted.as_tuple().exponent) - 1))
        if not Tolerance(half_a_digit, is_share=False).accepts(actual, float(quoted)):
            raise InputError(f"The text says {self.quoted}, but the engine gives {num(actual, 9)}.")


def claims_in(text: str, line: int) -> Iterator[Claim]:
    for mark in _MARK.finditer(text):
        number = _number_before(mark)
        yield Claim(line, number[1] if number else "", mark[1].strip())


def requoted(text: str, run: PageRun) -> str:
    """`text` with each quoted number as this run gives it, to as many figures and at least 3."""
    for mark in reversed(list(_MARK.finditer(text))):
        if number := _number_before(mark):
            value = run.gives(mark[1].strip())
            figures = max(len(_decimal(number[1]).as_tuple().digits), 3)
            if abs(value) < 1e-12 and not _decimal(number[1]):
                value = 0.0
            is_count = value == round(value, 0) and abs(value) < 1e15
            written = f"{value + 0.0:,.0f}" if is_count else num(value, figures)
            written = written if "," in number[1] else written.replace(",", "")
            text = text[: number.start(1)] + re.sub("^-", "−", written) + text[number.end(1) :]
    return text


def _number_before(mark: re.Match[str]) -> re.Match[str] | None:
    return _NUMBER_BEFORE.search(mark.string, max(0, mark.start() - _LONGEST_NUMBER), mark.start())


def _decimal(quoted: str) -> Decimal:
    return Decimal(quoted.replace(",", "").replace("−", "-"))
