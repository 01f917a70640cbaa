"""What a learner's own program would do on this run, where gdtui's arithmetic is more careful."""

import numpy as np

from gdtui.engine import DataFit
from gdtui.lab.sample import sample
from gdtui.lab.scene import Scene

_STEPS_SEARCHED = 200


def nan_remark(scene: Scene) -> str | None:
    """Where a NaN would come from, if the verdict does not already say."""
    run, problem = scene.run, scene.problem
    if run.finished and run.descent.refused is not None and scene.verdict.outcome == "diverged":
        return (
            f"At step {run.step + 1:,} the numbers overflow. Code that carries on gets inf, and "
            "then NaN from inf − inf."
        )
    if not isinstance(problem, DataFit) or problem.model.classes != 2 or not problem.convex:
        return None
    early = np.arange(min(run.step, _STEPS_SEARCHED) + 1)
    features = sample(problem).data.features
    for step in np.unique([*early, run.step]).tolist():
        chances = problem.predict(run.descent.params(step), features)
        if ((chances == 0) | (chances == 1)).any():
            return (
                f"By step {step:,} a probability p has rounded to exactly 0 or 1. Code that takes "
                "log(p) and log(1 − p) then gets inf or NaN; np.logaddexp(0, z) − y·z does not."
            )
    return None
