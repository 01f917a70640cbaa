"""The mathematics: problems, methods, the one loop and the verdict. It needs only numpy.

To read it, begin with core/loop.py.
"""

from gdtui.engine.core.arrays import EPSILON, Vector, quiet
from gdtui.engine.core.data import Data
from gdtui.engine.core.models.model import Model
from gdtui.engine.core.trace import Trace
from gdtui.engine.numerics.minima.find import minimum
from gdtui.engine.numerics.problems.build_fit import MAX_CLASSES, data_fit, idle_settings
from gdtui.engine.numerics.problems.data_fit import MAX_FEATURE_VALUES, DataFit
from gdtui.engine.numerics.problems.layers import Layer, layers_of
from gdtui.engine.numerics.problems.problem import Formula, Problem
from gdtui.engine.numerics.problems.terms import term_count
from gdtui.engine.numerics.runs.descent import Descent, Update, run
from gdtui.engine.numerics.runs.iterates import SHORT_RUN
from gdtui.engine.numerics.runs.plan import Plan, plan, quick_steps
from gdtui.engine.verdict.experiments.folds import fold_scores
from gdtui.engine.verdict.experiments.forecast import has_converged
from gdtui.engine.verdict.experiments.held_out import (
    HeldOutPoint,
    held_out_axes,
    held_out_curve,
    row_counts,
    spaced_steps,
)
from gdtui.engine.verdict.experiments.sweep import steps_needed
from gdtui.engine.verdict.finding import OUTCOMES
from gdtui.engine.verdict.verdict import Verdict, judge, judge_trace

__all__ = [
    "EPSILON",
    "MAX_CLASSES",
    "MAX_FEATURE_VALUES",
    "OUTCOMES",
    "SHORT_RUN",
    "Data",
    "DataFit",
    "Descent",
    "Formula",
    "HeldOutPoint",
    "Layer",
    "Model",
    "Plan",
    "Problem",
    "Trace",
    "Update",
    "Vector",
    "Verdict",
    "data_fit",
    "fold_scores",
    "has_converged",
    "held_out_axes",
    "held_out_curve",
    "idle_settings",
    "judge",
    "judge_trace",
    "layers_of",
    "minimum",
    "plan",
    "quick_steps",
    "quiet",
    "row_counts",
    "run",
    "spaced_steps",
    "steps_needed",
    "term_count",
]
