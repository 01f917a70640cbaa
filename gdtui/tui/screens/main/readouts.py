"""The panel's words: the run with its sliders and arithmetic, and the verdict."""

import re
from dataclasses import dataclass, field

from gdtui.lab import captions, tables
from gdtui.lab.arithmetic import arithmetic
from gdtui.lab.scene import Scene
from gdtui.settings.parts import METHODS
from gdtui.text import num
from gdtui.text.lines import TIE, Line, joined, spread, width_of, wrap
from gdtui.text.palette import FAINT, GOOD
from gdtui.tui.screens.main.sliders import RateSlider, Slider

_USUAL_SPEED = 10
_BESIDE_A_TITLE = 2
_LEAST_ARITHMETIC, _MOST_ARITHMETIC = 3, 9
_LONE_SPACE = re.compile(r"(?<=\S) (?=\S)")
_ONE_VALUE = re.compile(r" = |\([^()]*\)|[αβ] (?=\d)")


@dataclass(frozen=True)
class PanelOptions:
    """How the scene is to be shown just now."""

    playing: bool
    advice: bool
    verdict: bool
    # Whether the problem is the learner's own, so that what was read and chosen is news.
    notes: bool
    # The α in the middle of a slider that shows no limit.
    middle_rate: float


@dataclass
class Readout:
    title: Line
    lines: list[Line]
    foot: Line = field(default_factory=list)
    tone: str = ""
    sliders: dict[int, Slider] = field(default_factory=dict)  # by row


def run_readout(scene: Scene, options: PanelOptions, width: int, rows: int) -> Readout:
    """It keeps within `rows` as far as it can, by saying less of the problem and the arithmetic."""
    viewer, room = scene.viewer, width - _BESIDE_A_TITLE
    caption: Line = [(viewer.caption(scene), FAINT)]
    settings = captions.settings_caption(scene) if viewer.shows_run else []
    if not (viewer.shows_run and scene.shows("method")):
        name = "The run" if viewer.shows_run else "Now"
        settings = joined([[(name, "")], settings], "  ")
    title, *lines = wrap([(_LONE_SPACE.sub(TIE, text), style) for text, style in settings], room)
    out = Readout(title, [*lines, _status(scene, options, width)], caption)
    for slider in _sliders(scene, options, width):
        out.sliders[len(out.lines)] = slider
        out.lines.append(slider.line())
    fit: list[Line] = []
    if viewer.shows_run and not scene.rivals:
        if fitted := captions.fit_caption(scene, width):
            fit.append([(fitted, "")])
        fit += captions.scores_caption(scene, width)
    working = _working(scene, width, rows - len(out.lines + fit))
    if predicted := tables.prediction_text(scene):
        working += wrap([(predicted, "bold")], width)
    spare = rows - len(out.lines + fit + working)
    if width_of(caption) > room and not options.notes:
        out.foot = []  # The lesson says what the problem is.
    elif width_of(caption) > room and len(problem := wrap(caption, width)) <= spare:
        out.foot, fit, spare = [], problem + fit, spare - len(problem)
    out.lines += [*fit, [], *working] if working and spare > 1 else fit + working
    return out


def _working(scene: Scene, width: int, rows: int) -> list[Line]:
    rows = min(max(rows, _LEAST_ARITHMETIC), _MOST_ARITHMETIC)
    if (own := scene.viewer.working(scene, width, rows)) is not None:
        return list(own)
    is_shown = scene.shows("arithmetic") and not scene.refusal
    return list(arithmetic(scene, width, rows)) if is_shown else []


def _status(scene: Scene, options: PanelOptions, width: int) -> Line:
    speed, line = scene.setup.speed, list(scene.viewer.status(scene))
    pace = "" if speed == _USUAL_SPEED else f" {num(speed)}/s"
    if options.playing:
        pace = f" ▸ {num(speed)}/s"
    while line[2:] and width_of(line) + len(pace) > width:
        line.pop()
    return spread(line, [(pace, GOOD)], width)


def _sliders(scene: Scene, options: PanelOptions, width: int) -> list[Slider]:
    settings, viewer, alpha = scene.setup.settings, scene.viewer, scene.run.plan.alpha
    if not viewer.shows_run or viewer.sets_rate or viewer.sets_method or settings.steps == 0:
        return []
    idle, sliders = settings.idle(), list[Slider]()
    if alpha and scene.shows("alpha") and "alpha" not in idle:
        limit = scene.rate_limit if options.advice else None
        sliders.append(RateSlider("alpha", alpha, width, options.middle_rate, limit))
    if METHODS[settings.method].uses("beta"):
        sliders.append(Slider("beta", settings.beta, width))
    return sliders


def has_verdict(scene: Scene) -> bool:
    if scene.viewer.remark(scene):
        return True
    is_judged = scene.viewer.shows_run and not scene.rivals
    return is_judged and (scene.shows("verdict") or bool(scene.refusal))


def verdict_readout(scene: Scene, options: PanelOptions, width: int) -> Readout:
    verdict = scene.verdict
    if remark := scene.viewer.remark(scene):
        tone = "" if remark.tone == "neutral" else remark.tone
        return Readout([(remark.headline, "")], wrap([(_tied(remark.text), "")], width), tone=tone)
    notes = " ".join((*scene.loaded.notes, *scene.run.plan.choices))
    if options.notes and notes and scene.step == 0 and not verdict.final and not scene.refusal:
        return Readout([("Before the first step", "")], wrap([(notes, "")], width))
    if not options.verdict:
        waiting = "The verdict appears after your prediction."
        return Readout([("Verdict", "")], wrap([(waiting, FAINT)], width))
    is_calm = verdict.outcome == "unfinished" and not verdict.final and not scene.refusal
    is_good = verdict.outcome == "converged" and not verdict.overfit
    advice = f" {_tied(verdict.advice)}" if options.advice else ""
    lines = wrap([(_tied(verdict.detail), ""), (advice, "bold")], width)
    tone = "" if is_calm else "good" if is_good else "bad"
    return Readout([(verdict.headline, "")], lines, tone=tone)


def _tied(text: str) -> str:
    """So that no line ends within x = 1, (1, 2) or α 0.1."""
    return _ONE_VALUE.sub(lambda value: value[0].replace(" ", TIE), text)
