"""The panel's words: the readouts above the pictures, and the working and verdict below."""

import re
from dataclasses import dataclass

from gdtui.engine import DataFit
from gdtui.lab import captions, tables
from gdtui.lab.arithmetic import arithmetic
from gdtui.lab.readings import guesses
from gdtui.lab.scene import Scene
from gdtui.text import count, num, vector
from gdtui.text.lines import TIE, Line, spread, width_of, wrap
from gdtui.text.palette import BAD, FAINT, GOOD

_VERDICT_CELLS = 135
_NOTE_ROWS = 5
_USUAL_SPEED = 10
_LONE_SPACE = re.compile(r"(?<=\S) (?=\S)")
_ONE_VALUE = re.compile(r" = |\([^()]*\)|[αβ] (?=\d)")
_AFTER_THE_LEAD = re.compile(r"(?<=[:.] )|(?= to (?:the|a|within) )")


@dataclass(frozen=True)
class Manner:
    """How the scene is to be shown just now."""

    width: int
    height: int
    dots: str
    playing: bool
    advice: bool
    verdict: bool
    # Whether the problem is the learner's own, so that what was read and chosen is news.
    notes: bool
    # With no lesson, the screen's own title names the problem.
    alone: bool


def above(scene: Scene, manner: Manner) -> list[Line]:
    if scene.view == "cost":
        return [[("One gradient step against one solve", "bold")]]
    title, fitted = captions.problem_caption(scene), captions.fit_caption(scene, manner.width)
    if fitted and width_of([(title, "")]) > manner.width:
        title = scene.loaded.title
    heads: list[Line] = [[(title, FAINT if fitted else "")]]
    if fitted and not scene.rivals:
        is_news = manner.height >= 26 or manner.notes
        is_repeated = manner.alone and scene.setup.problem.endswith(title)
        heads = [*(heads if is_news and not is_repeated else []), [(fitted, "")]]
    if scene.view == "guess":
        moment = _numbers(scene, count(len(guesses(scene)) - 1, "move"), manner.width)
        return [spread(heads[0], [(f"stride {num(scene.stride(0))} ", "")], manner.width), moment]
    settings = captions.settings_caption(scene)
    numbers = _numbers(scene, f"step {scene.step}", manner.width)
    if scene.rivals or manner.width >= (76 if fitted else 110) or not width_of(settings):
        numbers = [*settings, ("  " if width_of(settings) else "", ""), *numbers]
    else:
        tied = [(_LONE_SPACE.sub(TIE, text), style) for text, style in settings]
        heads += wrap(tied, manner.width)
    speed = f"{num(scene.setup.speed)}/s "
    pace = f" ▸ {speed}" if manner.playing else "" if scene.setup.speed == _USUAL_SPEED else speed
    # The pace shares whichever of the last two rows has room for it.
    rows = [*heads, numbers]
    roomy = next((k for k in (-1, -2) if width_of([*rows[k], (pace, "")]) <= manner.width), -2)
    rows[roomy] = spread(rows[roomy], [(pace, GOOD)], manner.width)
    return rows


def _numbers(scene: Scene, moment: str, width: int) -> Line:
    run, line = scene.run, [(moment, "bold")]
    if scene.rivals:
        return line
    line += [(f"  loss {num(run.loss)}", "")] if scene.shows("loss") else []
    if len(run.point) <= 4 and not isinstance(scene.problem, DataFit):
        name = scene.problem.names[0] if len(run.point) == 1 else "at"
        for digits in (6, 4, 3):
            longer = [*line, (f"  {name} {vector(run.params, digits)}", "")]
            if width_of(longer) <= width:
                return longer
    return line


def below(scene: Scene, manner: Manner) -> list[Line]:
    predicted = tables.prediction_text(scene)
    prediction = wrap([(predicted, "bold")], manner.width) if predicted else []
    return _working(scene, manner) + prediction + _verdict(scene, manner)


def _at_least(rows: int, lines: list[Line]) -> list[Line]:
    """Reserved rows let the pictures keep their size as the words change."""
    return lines + [[]] * (rows - len(lines))


def _working(scene: Scene, manner: Manner) -> list[Line]:
    rows = 3 if manner.height < 28 else 5 if manner.height < 40 else 8
    rows += len(scene.run.point) > 2 or scene.run.method == "lstsq"
    if (own := scene.viewer.working(scene, manner.width, rows)) is not None:
        return own
    if scene.refusal or not scene.shows("arithmetic"):
        return []
    return arithmetic(scene, manner.width, rows)


def _tied(text: str) -> str:
    """So that no line ends within x = 1, (1, 2) or α 0.1."""
    return _ONE_VALUE.sub(lambda value: value[0].replace(" ", TIE), text)


def _verdict(scene: Scene, manner: Manner) -> list[Line]:
    verdict, width = scene.verdict, manner.width
    if (remark := scene.viewer.remark(scene)) is not None:
        style = GOOD if remark.tone == "good" else "bold"
        return _at_least(1 + (width < 70), wrap([(remark.text, style)], width))
    if scene.rivals or not (scene.shows("verdict") or scene.refusal):
        return []
    said: list[Line] = []
    notes = " ".join((*scene.loaded.notes, *scene.run.plan.choices))
    if manner.notes and notes and scene.step == 0 and not verdict.final and not scene.refusal:
        said = wrap([(notes, "")], width)
        if len(said) > _NOTE_ROWS:
            said[_NOTE_ROWS - 1 :] = [[("… press i for the rest.", FAINT)]]
    elif manner.verdict:
        calm = verdict.outcome == "unfinished" and not verdict.final and not scene.refusal
        style = "bold" if calm else GOOD if verdict.outcome == "converged" else BAD
        lead, *rest = _AFTER_THE_LEAD.split(_tied(verdict.cause), maxsplit=1)
        advice = f" {_tied(verdict.advice)}" if manner.advice else ""
        said = wrap([(lead, style), ("".join(rest), ""), (advice, "bold")], width)
    return _at_least(-(-_VERDICT_CELLS // width), said)
