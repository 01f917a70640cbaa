"""The live panel: readouts, two pictures, this step's arithmetic and the verdict."""

from dataclasses import dataclass

from gdtui.engine import Regression
from gdtui.lab import captions, tables
from gdtui.lab.arithmetic import arithmetic
from gdtui.lab.readings import guesses, slope, steepness
from gdtui.lab.scene import Scene
from gdtui.plots.chart import RIVALS, Chart, Space
from gdtui.plots.views import GROUNDS, Draw, history_for, picture_for
from gdtui.text import num, vector
from gdtui.text.lines import Line, columns, fit, shortened, spread, width_of, wrap
from gdtui.text.palette import BAD, FAINT, GOOD

_VERDICT_CELLS = 135
_LEAST_PICTURE_ROWS = 6
# Narrower than this many columns a row, two pictures do better one above the other.
_SIDE_BY_SIDE = 3.0
_ROWS_TO_STACK = 21
_TABLE_WIDTH = 44


@dataclass(frozen=True)
class Manner:
    """How the scene is to be shown just now."""

    dots: str
    playing: bool = False
    advice: bool = True
    verdict: bool = True
    notes: bool = False


class Panel:
    def __init__(self, scene: Scene, manner: Manner, width: int, height: int) -> None:
        self.scene, self.manner, self.width, self.height = scene, manner, width, height
        # The picture that takes clicks, and its top left corner.
        self.ground: tuple[Chart, int, int] | None = None
        head = self._readouts()
        foot = (self._working() + self._verdict())[
            : max(height - len(head) - _LEAST_PICTURE_ROWS, 0)
        ]
        middle = self._pictures(len(head), height - len(head) - len(foot))
        self.lines = [fit(line, width) for line in head] + middle + [fit(f, width) for f in foot]

    def point_at(self, column: int, row: int) -> tuple[float, ...] | None:
        if self.ground is None:
            return None
        chart, left, top = self.ground
        point = chart.point_at(column - left, row - top)
        return point and point[: len(self.scene.problem.names)]

    def _readouts(self) -> list[Line]:
        scene = self.scene
        if scene.view == "cost":
            return [[("One gradient step against one solve", "bold")]]
        title, fitted = captions.problem_caption(scene), captions.fit_caption(scene)
        heads: list[Line] = [[(title, FAINT if fitted else "")]]
        if fitted and not scene.rivals:
            heads = [*(heads if self.height >= 26 or self.manner.notes else []), [(fitted, "")]]
        if scene.view == "guess":
            return [*heads, self._numbers(f"guess {len(guesses(scene)) - 1}")]
        speed = f"{num(scene.setup.speed)}/s "
        pace = f" ▸ {speed}" if self.manner.playing else "" if scene.setup.speed == 10 else speed
        settings, numbers = captions.settings_caption(scene), self._numbers(f"step {scene.step}")
        if scene.rivals or self.width >= (76 if fitted else 110) or not width_of(settings):
            gap = "  " if width_of(settings) else ""
            return [*heads, spread([*settings, (gap, ""), *numbers], [(pace, GOOD)], self.width)]
        return [*heads, settings, spread(numbers, [(pace, GOOD)], self.width)]

    def _numbers(self, moment: str) -> Line:
        scene, run = self.scene, self.scene.run
        line: Line = [(moment, "bold")]
        if scene.rivals:
            return line
        line += [(f"  loss {num(run.loss)}", "")] if scene.shows("loss") else []
        if len(run.point) <= 4 and not isinstance(scene.problem, Regression):
            name = scene.problem.names[0] if len(run.point) == 1 else "at"
            for digits in (6, 4, 3):
                longer = [*line, (f"  {name} {vector(run.params, digits)}", "")]
                if width_of(longer) <= self.width:
                    return longer
        return line

    def _pictures(self, top: int, height: int) -> list[Line]:
        scene, width = self.scene, self.width
        first, second = history_for(scene), picture_for(scene)
        has_table = scene.view == "table"
        if height < 5:
            return [fit([], width)] * max(height, 0)
        if first is None or not (second or has_table) or (has_table and height < 12 and width < 70):
            only = second if first is None or has_table else first
            return self._picture(only, width, height, 0, top)
        if (width < _SIDE_BY_SIDE * height and height >= _ROWS_TO_STACK) or (
            has_table and width < 70
        ):
            upper = max(height * 2 // 5, 6)
            lower = self._picture(second, width, height - upper, 0, top + upper)
            return self._picture(first, width, upper, 0, top) + lower
        left = width - _TABLE_WIDTH - 1 if has_table and width < 100 else width * 43 // 100
        left_side = self._picture(first, left, height, 0, top)
        right_side = self._picture(second, width - left - 1, height, left + 1, top)
        return [[*a, (" ", ""), *b] for a, b in zip(left_side, right_side, strict=True)]

    def _picture(
        self, draw: Draw | None, width: int, height: int, left: int, top: int
    ) -> list[Line]:
        if draw is None:
            return self._steps(width, height)
        chart = draw(self.scene, Space(width, height, self.manner.dots))
        if draw in GROUNDS:
            self.ground = chart, left, top
        return chart.lines()

    def _steps(self, width: int, height: int) -> list[Line]:
        run = self.scene.run
        steps = range(max(run.step - height + 2, 0), run.step + 1)
        parameters = max((width - 16) // 11, 1)
        table = tables.steps_table(
            run, steps, parameters, 9 if len(run.point) * 18 + 22 < width else 6
        )
        room = max((width - 16) // min(parameters, len(run.point)) - 2, 4)
        table[0][2:] = [shortened(name, room) for name in table[0][2:]]
        header, *rows = columns(table)
        lines: list[Line] = [[(header, "bold")], *([(row, "")] for row in rows[:-1])]
        lines += [[(rows[-1], BAD)]] + [[]] * (height - len(rows) - 1)
        return [fit(line, width) for line in lines]

    def _working(self) -> list[Line]:
        scene = self.scene
        if scene.rivals:
            table = columns(tables.rivals_table(scene, 6 if self.width > 60 else 3), left=1)
            if max(map(len, table)) + 2 > self.width:
                table = columns(_abridged(tables.rivals_table(scene, 3)), left=1)
            pens = zip(table[1:], RIVALS, strict=False)
            return [
                [("  " + table[0], FAINT)],
                *([(f"{p.mark} {row}", p.style)] for row, p in pens),
            ]
        if scene.view == "cost":
            return _tabled(tables.timings_table(scene.timings), 9)
        if scene.check:
            return _tabled(tables.check_table(scene.problem.names, scene.check)[:8], 0)
        if scene.view == "guess" or scene.refusal or not scene.shows("arithmetic"):
            return []
        if scene.view == "compass":
            turned = f"−{num(steepness(scene), 4)} × cos {num(scene.setup.angle % 360)}°"
            return [
                [("slope = −‖∇J‖ × cos θ", "")],
                [(f"      = {turned} = {num(slope(scene), 4)}", "")],
            ]
        rows = 3 if self.height < 28 else 5 if self.height < 40 else 8
        rows += len(scene.run.point) > 2 or scene.run.method == "lstsq"
        return [[(line, "")] for line in arithmetic(scene, self.width, rows)]

    def _verdict(self) -> list[Line]:
        scene, manner, verdict = self.scene, self.manner, self.scene.verdict
        predicted = tables.prediction_text(scene)
        lines = wrap([(predicted, "bold")], self.width) if predicted else []
        if (remark := captions.view_remark(scene)) is not None:
            said = wrap([(remark, "")], self.width)
            return lines + said + [[]] * (2 - len(said))
        if scene.rivals or not (scene.shows("verdict") or scene.refusal):
            return lines
        said = []
        notes = " ".join((*scene.loaded.notes, *scene.run.plan.choices))
        if manner.notes and notes and scene.step == 0 and not verdict.final and not scene.refusal:
            said = wrap([(notes, "")], self.width)
            said = said if len(said) <= 5 else [*said[:4], [("… press i for the rest.", FAINT)]]
        elif manner.verdict:
            calm = verdict.outcome == "unfinished" and not verdict.final and not scene.refusal
            style = "" if calm else GOOD if verdict.outcome == "converged" else BAD
            lead, colon, rest = verdict.cause.partition(
                ": " if ": " in verdict.cause[:40] else ". "
            )
            text: Line = [(lead + colon, style or "bold"), (rest, "")]
            if manner.advice and verdict.advice:
                text.append((" " + verdict.advice, "bold"))
            said = wrap(text, self.width)
        # Its rows are reserved, so that the pictures keep their size as the words change.
        return lines + said + [[]] * (-(-_VERDICT_CELLS // self.width) - len(said))


def _tabled(table: tables.Table, rows: int) -> list[Line]:
    header, *body = columns(table)
    lines: list[Line] = [[(header, FAINT)], *([(row, "")] for row in body)]
    return lines + [[]] * (rows - len(lines))


def _abridged(table: tables.Table) -> tables.Table:
    return [[row[0].replace("gradient descent", "descent"), *row[1:4], row[4][:9]] for row in table]
