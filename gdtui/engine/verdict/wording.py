"""Words from codes and facts. They are made last, and nothing reads them back."""

from collections.abc import Mapping
from string import Formatter
from typing import Any

from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding, Fix
from gdtui.engine.verdict.sentences import CAUSES, REMARKS
from gdtui.settings import Settings, flag_words
from gdtui.settings.parts import LINE_SEARCHES, METHODS, SCHEDULES
from gdtui.text import count, num, vector


class _Facts(Formatter):
    """sentences.py lists the formats."""

    def __init__(self, facts: Mapping[str, Any]) -> None:
        self.facts = facts

    def format_field(self, value: Any, format_spec: str) -> str:
        form, _, words = format_spec.partition(" ")
        match form:
            case "at":
                return _at(self.facts["names"], value, self.facts["scaled"])
            case "beside":
                return _apart(value, self.facts[words])[0]
            case "given":
                return num(value, 12 if value < 1e6 else 6)
            case "count":
                return count(value, words)
            case "roughly":
                return _roughly(value) + (f" {words}{'s' * (value >= 1.5)}" if words else "")
            case "if":
                return f" {words}" if value else ""
            case "in":
                return f" in {count(value, words)}" if value else ""
        if isinstance(value, float):
            return num(value, int(form or 6))
        return f"{value:,}" if isinstance(value, int) else str(value)


def headline_of(finding: Finding) -> str:
    return CAUSES[finding.code][0]


def cause_in_words(finding: Finding, facts: Mapping[str, object]) -> str:
    sentences = [CAUSES[finding.code][1], *(REMARKS[code] for code in finding.remarks)]
    return _Facts(facts).vformat(" ".join(sentences), (), facts)


def result_in_words(code: str, loss: float | None) -> str:
    """What the advice gave when it was tried, to follow the advice."""
    return "" if loss is None else " " + _Facts({}).format(REMARKS[code], result=loss)


def _at(names: tuple[str, ...], values: Any, scaled: bool) -> str:
    """' at x = 1', ' at (1, 2)', or nothing if that would be too long to read."""
    if len(values) > 3:
        return ""
    point = f"{names[0]} = {num(values[0], 4)}" if len(values) == 1 else vector(values)
    return f" at {'the unscaled ' * scaled}{point}"


def _apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers, with enough digits to tell them apart."""
    digits = 4
    while digits < 15 and first != second and num(first, digits) == num(second, digits):
        digits += 1
    return num(first, digits), num(second, digits)


def _roughly(value: float) -> str:
    """Two significant figures: 64, 12,000, 8.3 million, 2e15."""
    value = float(f"{min(value, 1e300):.2g}")
    for size, name in ((1e9, "billion"), (1e6, "million")):
        if value >= size:
            return f"{num(value / size)} {name}" if value < 1e12 else num(value)
    return f"{value:,.0f}"


def advice_in_words(seen: Evidence, finding: Finding, fix: Fix) -> str:
    if not fix:
        owed = seen.final and finding.outcome != "converged" and seen.space.has_hessian
        return "gdtui has no tested advice." if owed else ""
    before, after = seen.plan.settings, seen.plan.settings.changed(fix)
    names = [name for name in _ORDER if name in fix] + [name for name in fix if name not in _ORDER]
    unsaid = {*after.idle(), "steps", "epochs"} - {"schedule"}
    used = [name for name in names if name not in unsaid]
    phrases = [_phrase(name, after, "method" in fix, bool(before.decay)) for name in used]
    if "scale" in used and seen.plan.scaled:  # It is only kept as it was.
        phrases[used.index("scale")] = ""
    if "alpha" in used and after.alpha == seen.plan.alpha and sum(map(bool, phrases)) > 1:
        phrases[used.index("alpha")] = ""  # It only writes down what gdtui had chosen.
    *others, last = [phrase for phrase in phrases if phrase] or [""]
    limit = count(after.steps, "step") if after.steps != before.steps or "steps" in fix else ""
    if not last and after.steps < seen.step:
        return f"Try stopping after {limit}."
    if not last:
        return f"Try {limit or 'again with no --epochs'}."
    changes = f"{', '.join(others)} and {last}" if others else last
    if before.epochs and not after.epochs and not limit:
        return f"Try {changes}, with no --epochs."
    return f"Try {changes}, for up to {limit}." if limit else f"Try {changes}."


_ORDER = ("stop", "method", "line_search", "scale", "start", "alpha", "beta", "decay")


def _phrase(name: str, new: Settings, switched: bool, had_decay: bool) -> str:
    """Empty for a setting that merely goes back to its default along with the method."""
    value = getattr(new, name)
    if name == "method":
        return METHODS.title(value)
    if name == "stop":
        return "the auto rule"
    if name == "start" and value is None:
        return "random starting weights"  # Only a network's advice drops the start.
    if name not in new.given():
        dropped = {"alpha": "an α chosen by gdtui", "batch": "all the rows in each step"}
        dropped |= {"scale": "scaled features", "activation": "tanh units"}
        # A schedule that has a decay is named with it.
        return (
            ""
            if switched or (name == "schedule" and had_decay)
            else dropped.get(name, f"no {name}")
        )
    match name:
        case "line_search":
            return LINE_SEARCHES.title(value)
        case "scale":
            return "scaled features"
        case "start":
            return f"a start at {vector(value, 12)}" if len(value) < 4 else "a new start"
        case "alpha" | "beta":
            return f"{'α' if name == 'alpha' else 'β'} {num(value)}"
        case "decay":
            return f"{SCHEDULES.title(new.schedule)} {num(value)}"
        case "grow":
            return f"a batch that doubles every {count(value, 'step')}"
        case "l1" | "l2":
            return f"an {name.upper()} penalty of {num(value)}"
        case "degree":
            return f"degree {value}"
        case "schedule" | "batch":
            return ""
    return " ".join(flag_words(name, value))
