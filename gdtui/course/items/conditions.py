"""The conditions of a task's goal: reading them, testing them and putting them in words."""

import math
import operator
import re
import unicodedata
from typing import TYPE_CHECKING, NamedTuple

from gdtui.common.errors import InputError
from gdtui.course.items.card import CardGoal
from gdtui.course.items.tolerance import ROUNDED
from gdtui.course.lessons.fields import read_fields
from gdtui.lab.setup import END, as_text
from gdtui.settings.readers import as_number
from gdtui.text import num, read_number

if TYPE_CHECKING:
    from gdtui.lab.scene import Scene

_ROUNDING = 1e-12
_COMPARISON = re.compile(r"\s*(.+?)\s*(<=|>=|!=|==?|<|>|~)\s*(\S.*?)\s*")
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "＜": "<", "＞": ">", "＝": "="})
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_IN_WORDS = {"<": "below", "<=": "at most", ">": "above", ">=": "at least"}
_IN_WORDS |= {"=": "is", "!=": "is not", "~": "near"}
_NAMES = {
    "alpha": "α",
    "outcome": "the run",
    "param": "parameter",
    "gap": "loss above the minimum",
    "distance": "distance to the minimum",
    "gradient": "size of the gradient",
    "stride": "length of the step",
    "rises": "steps that raise the loss",
    "reversals": "steps that turn back",
    "train_loss": "training loss",
    "zeros": "weights that are 0",
    "peak": "highest loss",
    "mismatch": "error of your gradient",
}
_PHRASES = {
    "outcome = converged": "the run converges",
    "finished = true": "the run has finished",
    "scaled = true": "scaling is on",
    "scaled = false": "scaling is off",
}
# What the learner sets. Its wanted value would be the solution, and so is not shown.
_CHOSEN = re.compile(r"alpha|method|angle|view|settings\..*|start\d+")
# What describes the goal, even when it must have one exact value.
_DESCRIBING = ("step", "outcome", "finished", "scaled", "rises", "reversals", "slope")
# The readout that a page hides, for each reading that would show it.
_READOUT = {"outcome": "verdict", "gap": "loss", "gradient": "slope"}


class Condition(NamedTuple):
    reading: str
    comparison: str
    value: str
    text: str = ""  # the author's words for it

    def __str__(self) -> str:
        return f"{self.reading} {self.comparison} {self.value}"

    @property
    def _options(self) -> list[str]:
        return [option.strip() for option in self.value.split("|")]

    def _read(self, scene: "Scene") -> float | str | None:
        from gdtui.lab.readings import reading

        return reading(scene, self.reading)

    @property
    def last_step(self) -> int:
        """The last step at which it can hold."""
        is_bound = self.reading == "step" and self.comparison in ("<", "<=", "=")
        return int(min(max(*map(as_number, self._options), 0), END)) if is_bound else END

    def holds(self, scene: "Scene") -> bool:
        value = self._read(scene)
        if value is None:
            return False
        if self.comparison in ("=", "!="):
            is_equal = any(_equal(value, option) for option in self._options)
            return is_equal == (self.comparison == "=")
        number = read_number(value) if isinstance(value, str) else value
        if self.comparison == "~":
            return ROUNDED.accepts(number, read_number(self.value))
        return bool(_ORDERS[self.comparison](number, read_number(self.value)))

    def now(self, scene: "Scene") -> str:
        value = self._read(scene)
        if value is None:
            return "not set"
        if isinstance(value, str):
            return value.replace("-", " ") if self.reading == "outcome" else value
        if self.reading in ("distance", "gap") and abs(value) < _ROUNDING and self.holds(scene):
            return "0"
        # With enough figures to show which side of the target it is on.
        for figures in range(3, 10):
            if num(value, figures) not in self._options or num(value, 12) in self._options:
                break
        return num(value, figures)

    def shown(self, scene: "Scene | None", prompt: str) -> CardGoal:
        text = self.text or self._in_words(prompt)
        if scene is None:
            return CardGoal(text, "", False)
        met = self.holds(scene)
        is_hidden = not scene.shows(_READOUT.get(self.reading, self.reading))
        is_told = self.value in ("true", "false") or (met and self.comparison == "=")
        has_now = not (is_hidden or is_told) and self._read(scene) is not None
        return CardGoal(text, self.now(scene) if has_now else "", met)

    def _in_words(self, prompt: str) -> str:
        if str(self) in _PHRASES:
            return _PHRASES[str(self)]
        name = _name_of(self.reading.removeprefix("settings."))
        is_exact = self.comparison in ("=", "~") and self.reading not in _DESCRIBING
        is_secret = self.comparison != "!=" and (is_exact or _CHOSEN.fullmatch(self.reading))
        said = unicodedata.normalize("NFKC", prompt).replace("−", "-").casefold()
        if is_secret and not re.search(rf"(?<![\d.]){re.escape(self.value)}(?!\.?\d)", said):
            return f"the right {name}"
        return f"{name} {_IN_WORDS[self.comparison]} {' or '.join(self._options)}"


def _name_of(reading: str) -> str:
    if numbered := re.fullmatch(r"(param|start)(\d+)", reading):
        return f"{_NAMES.get(numbered[1], numbered[1])} {numbered[2]}"
    return _NAMES.get(reading) or reading.replace("test_", "held-out ").replace("_", " ")


def _equal(value: float | str, option: str) -> bool:
    if isinstance(value, str):
        return value == option
    return math.isclose(value, read_number(option), rel_tol=1e-9, abs_tol=1e-12)


def as_condition(value: object) -> Condition:
    """A comparison, or a table with the comparison as `test` and its words as `text`."""
    table = value if isinstance(value, dict) else {"test": as_text(value)}
    read = read_fields(table, {"test": as_text}, text=as_text)
    if not (match := _COMPARISON.fullmatch(read["test"].translate(_SIGNS))):
        raise InputError(f"'{read['test']}' is not a comparison, such as 'step <= 3'.")
    condition = Condition(match[1], match[2].replace("==", "="), match[3], read.get("text", ""))
    if condition.comparison not in ("=", "!="):
        as_number(condition.value)
    return condition
