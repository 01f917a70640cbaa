"""The panel's words: the run with its sliders and arithmetic, and the verdict."""

import re
from dataclasses import dataclass, field

from gdtui.lab import captions, tables
from gdtui.lab.arithmetic import arithmetic
from gdtui.lab.scene import Scene
from gdtui.text import num
from gdtui.text.lines import TIE, Line, spread, width_of, wrap
from gdtui.text.palette import FAINT, GOOD
from gdtui.tui.main.sliders import RateSlider, Slider

_USUAL_SPEED = 10
_BESIDE_A_TITLE = 2
_PROBLEM_ROWS = 2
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
    """`rows` is what the arithmetic may take."""
    viewer, caption = scene.viewer, scene.viewer.caption(scene)
    problem: list[Line] = []
    title = captions.settings_caption(scene) if viewer.shows_run else []
    out = Readout(title, [_status(scene, options, width)], [(caption, FAINT)])
    is_long = width_of(out.foot) > width - _BESIDE_A_TITLE
    if is_long and (options.notes or rows > 4):
        out.foot, problem = [], wrap(out.foot, width)[:_PROBLEM_ROWS]
    if not width_of(title):
        out.title, out.foot = [("Now" if is_long else caption, "")], []
    elif width_of(title) > width - _BESIDE_A_TITLE:
        out.title, *rest = wrap(title, width - _BESIDE_A_TITLE)
        out.lines = rest + out.lines
    for slider in _sliders(scene, options, width):
        out.sliders[len(out.lines)] = slider
        out.lines.append(slider.line())
    out.lines += problem
    if viewer.shows_run and not scene.rivals:
        if fitted := captions.fit_caption(scene, width):
            out.lines.append([(fitted, "")])
        out.lines += captions.scores_caption(scene, width)
    working = viewer.working(scene, width, rows)
    if working is None:
        is_shown = scene.shows("arithmetic") and not scene.refusal
        working = arithmetic(scene, width, rows) if is_shown else []
    out.lines += [[]] * bool(working and rows > 4) + working
    if predicted := tables.prediction_text(scene):
        out.lines += wrap([(predicted, "bold")], width)
    return out


def _status(scene: Scene, options: PanelOptions, width: int) -> Line:
    speed, line = scene.setup.speed, list(scene.viewer.status(scene))
    pace = f" ▸ {num(speed)}/s" if options.playing else f" {num(speed)}/s" * (speed != _USUAL_SPEED)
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
    return sliders + [Slider("beta", settings.beta, width)] * ("beta" not in idle)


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
