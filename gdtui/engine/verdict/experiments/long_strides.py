"""Following a slow run to its end in strides of many steps.

Near any point the loss is about quadratic, and on a quadratic any number of steps can be worked
out at once. A stride is as long as that quadratic still predicts the gradient at its far end.
"""

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import length
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.runs.bowl import shares_left
from gdtui.engine.numerics.runs.descent import Descent

MOST_STRIDES = 700
MOST_WORK = 2e8
ACCURACY = 0.04  # the error that is allowed in a stride, as a share of its length
MOST_STEPS = 1e18


def steps_by_strides(
    descent: Descent, minimum: Minimum, on_progress: ProgressCallback
) -> float | None:
    """Steps from the end of `descent` to `minimum`. None if the strides do not get there."""
    plan, space, w = descent.plan, descent.plan.space, descent.points[-1]
    limit = plan.method.limit(space.spectrum_at(minimum.point))
    if plan.step_size.steady and plan.alpha_at(0) >= (limit or np.inf) * (1 - 1e-9):
        return None
    goal, gradient = plan.goal(minimum), space.gradient(w)
    done, stride, curvatures = 0.0, 2.0 * max(descent.steps // 8, 1), None
    most = int(min(MOST_WORK / (space.work * len(w) + len(w) ** 3), MOST_STRIDES))
    for attempt in range(most if most > 30 else 0):
        if attempt % 16 == 15:
            on_progress("Forecasting", attempt / most)
        if curvatures is None:
            if not np.isfinite(hessian := space.hessian(w)).all():
                return None
            curvatures, axes = np.linalg.eigh(hessian)
            curvatures[curvatures == 0] = 1e-200
        step = descent.steps + done
        alpha, later = plan.alpha_at(int(step + stride / 2)), plan.alpha_at(int(step + stride))
        contraction = plan.method.contraction(curvatures, alpha)
        if contraction is None or not alpha or done > MOST_STEPS:
            return None

        left = shares_left(contraction, np.array([stride]))[0]
        gone = np.where(np.abs(contraction) * stride < 1e-8, contraction * stride, 1 - left)
        slopes, reach = gradient @ axes, gone / curvatures
        move = axes @ (reach * slopes)
        there = space.gradient(w - move)
        error = length(reach * (there @ axes - left * slopes)) / (length(move) or 1.0)
        if not np.isfinite(error) and stride == 1:
            return None  # The run itself would fail here.
        unstable = (left[curvatures > 0] ** 2 > 1).any()
        arrives = bool(goal.reached(w - move))
        coarse = abs(later / alpha - 1) > 0.2 or (arrives and stride > max(0.01 * done, 2))
        if stride > 1 and (unstable or coarse or not error <= ACCURACY):
            stride = 2 * (stride // 4) or 1  # even, so that a bounce is seen from one side
        elif unstable or (plan.method.inertia and not error <= ACCURACY):
            return None  # Without inertia, a stride of one step is exact.
        elif arrives:
            # At a corner, as in |x|, the very next step would jump out again.
            return float(done + stride) if goal.reached(w - move - later * there) else None
        else:
            w, gradient, curvatures, done = w - move, there, None, done + stride
            stride = 2 * np.ceil(stride * min(0.8 * (ACCURACY / (error + 1e-9)) ** 0.5, 4) / 2)
    return None
