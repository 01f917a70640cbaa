"""The update that led to this step, with the real numbers in it.

At step 0 it shows the first update with its result left open, so it gives nothing away.
"""

import numpy as np

from gdtui.engine import DataFit, Formula, Vector, quiet
from gdtui.lab.scene import Scene
from gdtui.text import num
from gdtui.text.lines import fit, plain, shortened, width_of

# The cells that a line needs besides its parameter's name.
_NUMBERS_WIDTH = 36
_LEAST_NAME = 9


@quiet
def arithmetic(scene: Scene, width: int, rows: int) -> list[str]:
    """At most `rows` lines, with as many digits as fit in `width`."""
    for digits in (6, 4, 3, 2):
        update = _Update(scene, digits, max((width - _NUMBERS_WIDTH) * 2 // 3, _LEAST_NAME))
        lines = update.lines(rows)
        if all(width_of([(line, "")]) <= width for line in lines):
            break
    spare = rows - len(lines)
    return [*update.derivatives()[:spare], *lines] if spare >= len(update.names) else lines


class _Update:
    def __init__(self, scene: Scene, digits: int, longest_name: int) -> None:
        run = scene.run
        self.scene, self.run, self.digits = scene, run, digits
        self.index = max(run.step - 1, 0)
        self.before, self.slope = run.points[self.index], scene.gradient_before
        self.alpha = 1.0 if run.plan.alpha is None else run.plan.alpha_at(self.index)
        names = scene.problem.names
        self.names = tuple(shortened(name, longest_name) for name in names)
        self.single = len(names) == 1
        # The letter w stands for all the parameters, unless it is the name of just one of them.
        together = f"({', '.join(names)})" if "w" in names and len(names) <= 3 else "w"
        self.w = self.names[0] if self.single else together
        self.gradient = f"J′({self.w})" if self.single else "∇J"

    def number(self, value: float) -> str:
        return num(value, self.digits).replace("-", "−", 1 if value < 0 else 0)

    def factor(self, value: float) -> str:
        return f"({self.number(value)})" if value < 0 else self.number(value)

    def term(self, value: float, suffix: str = "") -> str:
        return f" {'−' if value < 0 else '+'} {self.number(abs(value))}{suffix}"

    def result(self, axis: int) -> str:
        return self.number(self.run.point[axis]) if self.run.step else "?"

    def direction(self, step: int) -> Vector:
        """What α multiplied on the way to `step`: a gradient, a velocity or Newton's d."""
        points = self.run.points
        if step < 1:
            return np.zeros(len(self.names))
        moved: Vector = (points[step - 1] - points[step]) / self.run.plan.alpha_at(step - 1)
        return moved

    def derivatives(self) -> list[str]:
        problem = self.scene.problem
        if not isinstance(problem, Formula) or self.run.method == "lstsq":
            return []
        labels = [self.gradient] if self.single else [f"∂J/∂{name}" for name in self.names]
        return [f"{a} = {b}" for a, b in zip(labels, problem.derivatives, strict=True)]

    def lines(self, rows: int) -> list[str]:
        explain = {
            "gd": self.descent,
            "sgd": self.stochastic,
            "momentum": self.momentum,
            "newton": self.newton,
            "coordinate": self.coordinate,
            "lstsq": self.least_squares,
        }
        return explain[self.run.method](rows)

    def moves(self, head: list[str], amounts: list[str], rows: int) -> list[str]:
        """`head`, then a line for each parameter that there is room for."""
        labels = [" " * len(self.w)] if self.single else list(self.names)
        room = max(rows - len(head), 1)
        total, size = len(labels), max(width_of([(label, "")]) for label in labels[:room])
        labels = [plain(fit([(label, "")], size)) for label in labels[:room]]
        lines = [
            f"{label} = {self.number(self.before[axis])} − {amount} = {self.result(axis)}"
            for axis, (label, amount) in enumerate(zip(labels, amounts[:room], strict=False))
        ]
        if total > room:
            head = [*head[:-1], f"{head[-1]}  ({room} of {total})"]
        return head + lines

    def times_alpha(self, values: Vector | None, symbol: str, rows: int) -> list[str]:
        factors = [symbol] * rows if values is None else list(map(self.factor, values[:rows]))
        return [f"{self.number(self.alpha)} × {factor}" for factor in factors]

    def taken(self) -> Vector | None:
        return self.direction(self.run.step) if self.run.step else None

    def descent(self, rows: int) -> list[str]:
        rule = f"{self.w} ← {self.w} − α·{self.gradient}"
        return self.moves([rule], self.times_alpha(self.slope, "", rows), rows)

    def stochastic(self, rows: int) -> list[str]:
        total = getattr(self.scene.problem, "rows", 1)
        batch = min(self.run.plan.settings.batch, total)
        rule = f"{self.w} ← {self.w} − α·g, g from {batch:,}/{total:,} rows"
        return self.moves([rule], self.times_alpha(self.taken(), "g", rows), rows)

    def momentum(self, rows: int) -> list[str]:
        beta, earlier = self.run.plan.settings.beta, self.direction(self.index)
        velocity = beta * earlier + self.slope
        head = [f"v ← β·v + {self.gradient},  {self.w} ← {self.w} − α·v"]
        if self.single:
            kept = f"{self.number(beta)} × {self.factor(earlier[0])}"
            head.append(f"v = {kept}{self.term(self.slope[0])} = {self.number(velocity[0])}")
        return self.moves(head, self.times_alpha(velocity, "", rows), rows)

    def damping(self, with_number: bool) -> str:
        if self.alpha == 1:
            return ""
        return f"{self.number(self.alpha)} × " if with_number else "α·"

    def ratio(self, axis: int) -> str:
        hessian = self.scene.hessian_before
        if hessian is not None:
            curvature = self.factor(hessian[axis, axis])
        else:
            moved = self.direction(self.run.step)[axis]
            curvature = self.factor(self.slope[axis] / moved) if moved else "curvature"
        return f"{self.damping(True)}{self.factor(self.slope[axis])} / {curvature}"

    def newton(self, rows: int) -> list[str]:
        hessian = self.scene.hessian_before
        if self.single and hessian is not None:
            height = self.number(self.run.losses[self.index])
            fitted = f"{height}{self.term(self.slope[0], 'd')}{self.term(hessian[0, 0] / 2, 'd²')}"
            rule = f"{self.w} ← {self.w} − {self.damping(False)}{self.gradient} / J″({self.w})"
            return self.moves([f"J({self.w}+d) ≈ {fitted}", rule], [self.ratio(0)], rows)
        head = [f"solve H·d = ∇J, {self.w} ← {self.w} − {self.damping(False)}d"]
        if hessian is not None and rows >= 5:
            head += self.system(hessian, ("d₁", "d₂"), self.slope)
        taken = self.taken()
        steps = ["d"] * rows if taken is None else map(self.factor, taken[:rows])
        return self.moves(head, [self.damping(True) + step for step in steps], rows)

    def coordinate(self, rows: int) -> list[str]:
        axis = self.index % len(self.names)
        name, old = self.names[axis], self.number(self.before[axis])
        return [
            f"only {name} moves, by {self.damping(False)}slope / curvature",
            f"{name} = {old} − {self.ratio(axis)} = {self.result(axis)}",
        ]

    def system(self, matrix: Vector, unknowns: tuple[str, ...], right: Vector) -> list[str]:
        return [
            f"  {self.number(row[0])}·{unknowns[0]}"
            + "".join(self.term(a, f"·{x}") for a, x in zip(row[1:], unknowns[1:], strict=True))
            + f" = {self.number(value)}"
            for row, value in zip(matrix, right, strict=True)
        ]

    def least_squares(self, rows: int) -> list[str]:
        problem, hessian = self.scene.problem, self.scene.hessian_before
        is_fit = isinstance(problem, DataFit)
        lines = ["solve XᵀX·w = Xᵀy" if is_fit else f"solve {self.gradient} = 0"]
        if hessian is not None and rows >= len(self.names) + 2:
            unit = 2 * problem.weight if isinstance(problem, DataFit) else 1
            right = -problem.gradient(np.zeros(len(self.names)))
            lines += self.system(hessian / unit, self.names, right / unit)
        answers = [f"{name} = {self.result(axis)}" for axis, name in enumerate(self.names)]
        pairs = [",  ".join(answers[k : k + 2]) for k in range(0, len(answers), 2)]
        room = max(rows - len(lines), 1)
        if len(pairs) > room:
            lines[0] += f"  ({2 * room} of {len(answers)})"
        return lines + pairs[:room]
