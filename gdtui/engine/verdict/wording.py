"""Words from codes and facts. They are made last, and nothing reads them back."""

from collections.abc import Mapping
from string import Formatter
from typing import Any

from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding, Fix
from gdtui.engine.verdict.sentences import ADVICE, CAUSES, DROPPED, REMARKS, SET
from gdtui.settings import flag, flag_words
from gdtui.settings.parts import LINE_SEARCHES, METHODS, SCHEDULES
from gdtui.text import count, num, vector
from gdtui.text.numbers import as_list

MOST_SHOWN = 3  # parameters of a point


class _Facts(Formatter):
    """sentences.py lists the formats."""

    def __init__(self, facts: Mapping[str, Any]) -> None:
        self.facts = facts

    def say(self, *sentences: str) -> str:
        """The first of these whose facts are all known, and short enough to read."""
        fitting = (each for each in sentences if self._fits(each))
        sentence = next(fitting, sentences[-1])
        fields = [(name, form) for _, name, form, _ in self.parse(sentence) if name]
        self.compared = [self.facts[name] for name, form in fields if form in ("apart", "given")]
        return self.vformat(sentence, (), self.facts)

    def _fits(self, sentence: str) -> bool:
        values = [self.facts.get(name) for _, name, _, _ in self.parse(sentence) if name]
        return all(len(v) <= MOST_SHOWN if isinstance(v, tuple) else v is not None for v in values)

    def format_field(self, value: Any, format_spec: str) -> str:
        form, _, word = format_spec.partition(" ")
        match form:
            case "point":
                return self._point(value)
            case "apart":
                return _apart(value, set(self.compared))
            case "given":
                return num(value, 12 if value < 1e6 else 6)
            case "count":
                return count(value, word)
            case "roughly":
                return _roughly(value)
            case "flag":
                return flag(value)
        if isinstance(value, float):
            return num(value, int(form or 6))
        return f"{value:,}" if isinstance(value, int) else str(value)

    def _point(self, values: tuple[float, ...]) -> str:
        name = self.facts["names"][0]
        point = f"{name} = {num(values[0], 4)}" if len(values) == 1 else vector(values)
        return f"the unscaled {point}" if self.facts["scaled"] else point


def cause_in_words(finding: Finding, facts: Mapping[str, object]) -> tuple[str, str]:
    """The headline and the detail."""
    (headline, *sentences), words = CAUSES[finding.wording or finding.code], _Facts(facts)
    remarks = (words.say(REMARKS[code]) for code in finding.remarks)
    return headline, " ".join([words.say(*sentences), *remarks])


def _apart(value: float, numbers: set[float]) -> str:
    """With enough digits to tell these numbers from each other."""
    digits = 4
    while digits < 15 and len({num(each, digits) for each in numbers}) < len(numbers):
        digits += 1
    return num(value, digits)


def _roughly(value: float) -> str:
    """Two significant figures: 64, 12,000, 8.3 million, 2e15."""
    value = float(f"{min(value, 1e300):.2g}")
    for size, name in ((1e9, "billion"), (1e6, "million")):
        if value >= size:
            return f"{num(value / size)} {name}" if value < 1e12 else num(value)
    return f"{value:,.0f}"


def remark_in_words(code: str, **facts: object) -> str:
    return _Facts(facts).say(REMARKS[code])


def advice_in_words(seen: Evidence, fix: Fix) -> str:
    before, after = seen.plan.settings, seen.plan.settings.changed(fix)
    unsaid = {*after.idle(), "steps", "epochs"} - {"schedule"}
    if seen.plan.scaled:
        unsaid.add("scale")  # It is only kept as it was.
    if after.decay or before.decay:
        unsaid.add("schedule")  # It is named with its decay.
    if "method" in fix:  # The old method's settings go without saying.
        unsaid |= {name for name in fix if fix[name] is None and name != "start"}
    names = [name for name in dict.fromkeys([*SET, *fix]) if name in fix and name not in unsaid]
    if "alpha" in names and after.alpha == seen.plan.alpha and len(names) > 1:
        names.remove("alpha")  # It only writes down what gdtui had chosen.
    changes = as_list((_change(name, fix[name], after.schedule) for name in names), len(names) + 1)
    facts = {
        "changes": changes or None,
        "steps": after.steps if "steps" in fix else None,
    }
    if not changes and after.steps < seen.step:
        return _Facts(facts).say(*ADVICE["stop-earlier"])
    kind = "without-epochs" if before.epochs and not after.epochs and "steps" not in fix else "try"
    return _Facts(facts).say(*ADVICE[kind])


def _change(name: str, value: Any, schedule: str) -> str:
    """One item of the list in a piece of advice."""
    if value is None:
        return _Facts({"name": name}).say(DROPPED.get(name, "no {name:flag}"))
    if name not in SET:
        return " ".join(flag_words(name, value))
    if name == "start":
        value = vector(value, 12) if len(value) <= MOST_SHOWN else None
    elif name in ("method", "line_search"):
        value = (METHODS if name == "method" else LINE_SEARCHES).title(value)
    return _Facts({"value": value, "schedule": SCHEDULES.title(schedule)}).say(*SET[name])
