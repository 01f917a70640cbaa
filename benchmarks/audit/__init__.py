"""An audit of the verdicts on generated problems. It tests each claim apart from gdtui.

problems/ draws the problems, and knows their mathematics. runs.py gets the points and verdicts from
gdtui. case.py observes a run, and claims/ has a check for each sentence.
"""

import tempfile
import traceback
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.audit.case import Case
from benchmarks.audit.claims import claims_of
from benchmarks.audit.problems import FAMILIES, MIXTURE
from benchmarks.audit.report import print_faults, print_report
from benchmarks.audit.runs import verdicts
from gdtui.common.errors import InputError

PROBLEMS = 1_000
PAUSES = (0, 1, 2, 3, 5, 10, 20, 50, 100, 300, 1_000)  # steps where the app might be stopped
FAILED_ANALYSIS = "analysis-failed"  # the finding that stands in for a crash


@dataclass
class Audited:
    """One problem: its command line, and each verdict that was given with the claims in it."""

    words: list[str]
    seed: int | None = None
    family: str = ""
    judged: list = field(default_factory=list)  # (step, verdict, claims)
    crash: str = ""


def _where(error):
    return "".join(traceback.format_exception(error, limit=-2)[1:]).rstrip()


@np.errstate(all="ignore")
def audit(problem, flags, pauses=()):
    """Raises InputError if gdtui refuses the command."""
    audited = Audited([*problem.words, *flags])
    try:
        given = list(verdicts(audited.words, pauses))
    except InputError:
        raise
    except Exception as error:
        audited.crash = _where(error)
        return audited
    for path, verdict in given:
        if verdict.finding == FAILED_ANALYSIS:
            audited.crash = _where(verdict.facts["fault"])
        else:
            audited.judged.append((path.step, verdict, claims_of(Case(problem, path, verdict))))
    return audited


def audit_seed(seed, folder, family=None):
    family = family or MIXTURE[seed % len(MIXTURE)]
    draw_problem, draw_flags = FAMILIES[family]
    random = np.random.default_rng(seed)
    while True:
        problem = draw_problem(random, Path(folder) / f"{family}-{seed}.csv")
        try:
            audited = audit(problem, draw_flags(random), [int(random.choice(PAUSES))])
        except InputError:
            continue
        audited.seed, audited.family = seed, family
        return audited


def audit_seeds(seeds, family=None):
    """Prints each fault as it is found. The tables are kept, so that its command works."""
    folder, results = tempfile.mkdtemp(prefix="gdtui-audit-"), []
    for seed in seeds:
        results.append(audit_seed(seed, folder, family))
        print_faults(results[-1])
    return results


def main(quick):
    print_report(audit_seeds(range(PROBLEMS // 10 if quick else PROBLEMS)))
