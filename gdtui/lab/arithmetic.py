"""The update that led to this step, with the real numbers in it.

At step 0 the result is left open, so nothing is given away.
"""

from dataclasses import replace
from string import Formatter

from gdtui.engine import Formula, quiet
from gdtui.lab.scene import Scene
from gdtui.lab.workings import Sum, Working, times_alpha, working_of
from gdtui.text import num
from gdtui.text.lines import Line, fit, shortened_name, width_of
from gdtui.text.palette import FAINT, RATE, SLOPE, WEIGHT

_NUMBERS_WIDTH = 36  # the cells that a line needs besides its parameter's name
_USUAL_NAME = 9
_LEAST_NAME = 6
_COLOURS = {"W": WEIGHT, "w": WEIGHT, "A": RATE, "alpha": RATE, "G": SLOPE, "g": SLOPE}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@quiet
def arithmetic(scene: Scene, width: int, rows: int) -> list[Line]:
    """At most `rows` lines, with as many digits as fit in `width`."""
    run = scene.run
    update = run.descent.update(run.step, max(rows - 1, 1))
    working = working_of(run.plan, update)
    name = max((width - _NUMBERS_WIDTH) * 2 // 3, _USUAL_NAME)
    # In a narrow pane the method's own sum gives way to α × d, so that the result still shows.
    brief = replace(working, amounts=times_alpha(update, update.direction), details=[])
    tries = [(working, digits, name) for digits in (6, 4, 3, 2)]
    if not any(working.amounts.values()):  # Bare results leave room for longer names.
        tries[:0] = [(working, 6, width // 2), (working, 4, width // 2)]
    if update.taken and run.plan.method.remembers:
        tries += [(brief, 3, name), (brief, 2, name)]
    for sums, digits, longest_name in (*tries, (tries[-1][0], 2, _LEAST_NAME)):
        writer = _Writer(scene, digits, longest_name)
        lines = writer.lines(sums, rows, width)
        if all(width_of(line) <= width for line in lines):
            break
    derivatives = writer.derivatives()
    return [*derivatives, *lines] if len(derivatives) + len(lines) <= rows else lines


class _Writer:
    def __init__(self, scene: Scene, digits: int, longest_name: int) -> None:
        self.run, self.digits = scene.run, digits
        self.symbols = symbols = scene.run.plan.space.symbols
        self.longest_name, self.single = longest_name, len(symbols) == 1
        # The letter w stands for all the parameters, unless it is the name of just one of them.
        together = f"({', '.join(symbols)})" if "w" in symbols and len(symbols) <= 3 else "w"
        w = self.name(0) if self.single else together
        gradient = f"J′({w})" if self.single else "∇J"
        # A batch gives only an estimate of the gradient, which the course calls g.
        self.notation = {"W": w, "A": "α", "G": "g" if self.run.plan.uses_batches else gradient}

    def name(self, axis: int) -> str:
        return shortened_name(self.symbols[axis], self.longest_name)

    def number(self, value: float) -> str:
        return num(value, self.digits).replace("-", "−", 1 if value < 0 else 0)

    def value(self, value: float | str, form: str) -> str:
        if isinstance(value, str):
            return shortened_name(value, self.longest_name)
        if form == "index":
            return "" if self.single else str(int(value) + 1).translate(_SUBSCRIPTS)
        if form == "term":
            return f" {'−' if value < 0 else '+'} {self.number(abs(value))}"
        return f"({self.number(value)})" if form == "factor" and value < 0 else self.number(value)

    def write(self, part: Sum) -> Line:
        line: Line = []
        for literal, field, form, _ in Formatter().parse(part.template):
            line += [(literal, "")] if literal else []
            if field:
                text = self.notation.get(field) or self.value(part.values[field], form or "")
                line.append((text, _COLOURS.get(field, "")))
        return line

    def derivatives(self) -> list[Line]:
        problem = self.run.plan.problem
        if not isinstance(problem, Formula) or not self.run.plan.method.has_rate:
            return []
        labels = [self.notation["G"]] if self.single else [f"∂J/∂{name}" for name in self.symbols]
        pairs = zip(labels, problem.derivatives, strict=True)
        return [[(label, SLOPE), (f" = {text}", "")] for label, text in pairs]

    def move(self, axis: int, amount: Sum | None, label_width: int) -> Line:
        run = self.run
        label = [(self.name(axis), WEIGHT)]
        line = [*(fit(label, label_width) if amount else label), (" = ", "")]
        if amount:
            before = self.number(run.points[max(run.step - 1, 0)][axis])
            line += [(before, WEIGHT), (" − ", ""), *self.write(amount)]
            # An L1 penalty then pulls the weight towards 0, so the sum alone is not the result.
            kinks = run.plan.space.kinks
            line.append((", L1 → " if kinks is not None and kinks[axis] else " = ", ""))
        return [*line, (self.number(run.point[axis]) if run.step else "?", "bold")]

    def lines(self, working: Working, rows: int, width: int) -> list[Line]:
        rule, amounts = list(map(self.write, working.rule)), working.amounts
        size = max(width_of([(self.name(axis), "")]) for axis in amounts)
        moves = [self.move(axis, amount, size) for axis, amount in amounts.items()]
        room, per_line = max(rows - len(rule), 1), 1
        if not any(amounts.values()):  # Bare results are short enough to go two to a line.
            pairs = zip(moves[::2], [*moves[1::2], []], strict=False)
            moves, per_line = [[*a, ("   ", ""), *b] for a, b in pairs], 2
        shown = min(room * per_line, len(amounts))
        if len(amounts) > 1 and shown < len(self.symbols):
            note = (f"  ({shown} of {len(self.symbols)})", FAINT)
            rule[-1] += [note] if width_of([*rule[-1], note]) <= width else []
        fits = len(moves) + len(working.details) <= room
        return [*rule, *(map(self.write, working.details) if fits else ()), *moves[:room]]
