"""What can be told from a file of losses, or from a printed training log."""

import io
import math
import re
from pathlib import Path

import numpy as np

from gdtui.common.errors import InputError
from gdtui.common.files import read_start
from gdtui.debug.diagnose import Diagnosis
from gdtui.debug.evidence.curves import LossCurve
from gdtui.debug.finding import Conclusion
from gdtui.engine import Trace, judge_trace
from gdtui.engine.verdict.observations import EXPLODED
from gdtui.inputs.tables.decode import HEAD_BYTES, as_text, detect_encoding
from gdtui.inputs.tables.table import read_table
from gdtui.settings import Settings

_LARGEST = 100 * 2**20
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan\b|inf(?:inity)?\b)"
_LOSS_WORD = r"(?:loss(?:es)?|cost|error|r?mse|mae|nll|objective|(?<![a-z])J(?![a-z]))"
_STEP_WORD = r"(?:epoch|iter[a-z]*|step|round)s?"
_STEP = re.compile(rf"(?<![a-z]){_STEP_WORD}[\s:=#\[]*(\d+)(?:\s*/\s*\d+)?(?![.\d])", re.I)
_LOSS = re.compile(rf"([a-z]*[ _]?){_LOSS_WORD}[^\d\n,;|]{{0,30}}?(?<![a-z])({_NUMBER})", re.I)
_HELD_OUT = re.compile(r"val|test|dev|best", re.I)
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x08")
_SEND_THE_PROGRAM = "To find the cause and its line, give gdtui debug the program itself."

# For each of the engine's findings: the diagnosis, and what may be said about the cause.
_CAUSES: dict[str, tuple[str | None, str]] = {
    "too-short": ("unknown", ""),
    "rising": ("unknown", "A wrong sign does this, and so does a rate just above the limit."),
    "exploding": ("unknown", "A rate that is too high does this, and so does a wrong sign."),
    "not-finite": ("unknown", "A rate that is too high does this, and so does log(0)."),
    "no-lower": ("unknown", "The gradient may be wrong, or the rate too high."),
    "no-longer-falling": ("unknown", "A rate that is too high does this."),
    "bouncing": (
        "unknown",
        "A rate that is too high does this, and so does a gradient that is not reset.",
    ),
    "flat": ("no-update", "No update reaches the parameters that this loss is computed from."),
    "slow": ("rate-too-low", "A higher learning rate is the usual cure."),
}
_OVERSHOOTS = (
    "rate-too-high",
    "Such fast growth comes from steps that overshoot. Divide the rate by 10.",
)
_OVERFLOWS = (
    "overflow",
    "It was falling until then, so look for log(0), or exp of a large number.",
)


def diagnose_log(path: Path) -> Diagnosis:
    curve = read_losses(path)
    finite = int(np.append(np.isfinite(curve.values), False).argmin())
    verdict = judge_trace(Trace(curve.values[: finite + 1]))
    code, cause = _CAUSES.get(verdict.finding, (None, ""))
    before = LossCurve(curve.steps[:finite], curve.values[:finite])
    if code == "unknown" and finite > 1:
        if _overshoots(before):
            code, cause = _OVERSHOOTS
        elif (
            not curve.is_finite
            and finite > 2
            and np.all(np.diff(before.values) <= 0)
            and before.end > 0
        ):
            code, cause = _OVERFLOWS
    # The engine counts the values, which are the steps only if every step was printed.
    has_gaps = np.diff(curve.steps).max() > 1
    seen = verdict.detail + (" Each value in the file is counted as one step." if has_gaps else "")
    message = " ".join(
        filter(None, [seen, cause, "Only the curve was checked.", code and _SEND_THE_PROGRAM])
    )
    finding = Conclusion(code, verdict.headline, message)
    return Diagnosis(finding, steps=int(curve.steps[-1]), curve=curve)


def _overshoots(curve: LossCurve) -> bool:
    """With a wrong sign and a stable rate, the loss rises from the start, and seldom doubles."""
    values = np.abs(curve.values)
    doublings = np.diff(np.log2(values + 1e-300)) / np.maximum(np.diff(curve.steps), 1)
    fell_first = values.min() < 0.9 * values[0]
    return bool(values[-1] > EXPLODED * values[0] and (fell_first or doublings.max() > 1))


def read_losses(path: Path) -> LossCurve:
    content = read_start(path, _LARGEST + 1)
    if len(content) > _LARGEST:
        raise InputError(f"{path} is over the limit of 100 MB. Keep only a part of the log.")
    content = re.sub(_ESCAPES.pattern.encode(), b"", content) if b"\0" not in content else content
    with as_text(io.BytesIO(content), detect_encoding(content[:HEAD_BYTES] or b" ")) as file:
        text = file.read()
    steps, values = _from_sentences(text) or _from_list(text) or _from_table(path, text)
    increases = len(steps) == len(values) and bool(np.all(np.diff(steps) > 0))
    return LossCurve(np.array(steps if increases else range(len(values)), float), np.array(values))


def _from_sentences(text: str) -> tuple[list[float], list[float]] | None:
    """Lines such as "Epoch 3/10, loss = 0.25". The training loss is taken, where there are two."""
    steps: list[float] = []
    values: list[float] = []
    step = math.nan
    for line in text.splitlines():
        if counted := _STEP.search(line := line[:1000]):
            step = float(counted[1])
        losses = [
            each for each in _LOSS.findall(_STEP.sub(" ", line)) if not _HELD_OUT.match(each[0])
        ]
        if losses and not (steps and not counted and step == steps[-1]):
            steps.append(step)
            values.append(float(losses[0][1]))
    return (steps, values) if len(values) > 1 else None


def _from_list(text: str) -> tuple[list[float], list[float]] | None:
    """What print(losses) gives."""
    if not text.lstrip().startswith("["):
        return None
    found = re.findall(rf"(?<![\w.]){_NUMBER}", text, re.I)
    return ([], [*map(float, found)]) if len(found) > 1 else None


def _from_table(path: Path, text: str) -> tuple[list[float], list[float]]:
    advice = (
        "Give a Python script, a notebook, a column of losses, or lines such as 'epoch 3 loss "
        "0.25'."
    )
    # The table reader takes NaN for a gap, and inf for a fault. In a loss they are values.
    marked = re.sub(r"(?<![\w.])[-+]?(?:nan|inf(?:inity)?)\b", "1e308", text, flags=re.I)
    try:
        table = read_table(io.StringIO(marked), Settings(), to_predict=True)
    except InputError:
        raise InputError(f"No losses were found in {path}. {advice}") from None
    columns = [column for column in table.columns if column.numeric]
    counters = [
        c
        for c in columns
        if len(columns) > 1
        and np.all(np.diff(c.values) >= 0)
        and not np.any(c.values % 1)
        and c.values[-1] < 1e308
    ]
    named = [c for c in columns if re.search(_LOSS_WORD, c.heading or "", re.I)]
    named.sort(key=lambda column: bool(_HELD_OUT.match(column.name)))
    others = [c for c in columns if c not in counters[:1]]
    if not named and len(others) != 1:
        names = ", ".join(column.name for column in columns[:6])
        which = f"None of its columns ({names}) is called loss or cost. " if columns else ""
        raise InputError(f"No losses were found in {path}. {which}{advice}")
    values = (named or others)[0].values
    kept = ~np.isnan(values)
    if kept.sum() < 2:
        raise InputError(f"{path} has only one loss. {advice}")
    steps = counters[0].values[kept].tolist() if counters else []
    return steps, np.where(values == 1e308, math.nan, values)[kept].tolist()
