"""What each sentence of a verdict tells a learner, and whether it is true."""

from typing import NamedTuple

from benchmarks.audit.claims import (  # noqa: F401 (importing them registers their checks)
    advice,
    converged,
    curves,
    failed,
    forecast,
    in_progress,
    level,
    networks,
    no_minimum,
    outcomes,
    separation,
    slow,
    unstable,
)
from benchmarks.audit.claims.checks import (
    CAUSES,
    HEADLINES,
    OUTCOMES,
    REMARKS,
    Untrue,
)
from benchmarks.audit.problems.surface import Undecided


class Claim(NamedTuple):
    kind: str  # such as "finding"
    code: str
    status: str  # "true", "false", "undecided" or "unchecked"
    why: str = ""


def claims_of(case):
    verdict = case.verdict
    made = [
        ("outcome", verdict.outcome, OUTCOMES.get(verdict.outcome)),
        ("headline", verdict.headline, HEADLINES.get(verdict.headline)),
        ("finding", verdict.wording, CAUSES.get(verdict.wording)),
        *(("remark", code, REMARKS.get(code)) for code in verdict.remarks),
    ]
    if verdict.fix:
        made += [("advice", code, check) for code, check in advice.CHECKS.items()]
    return [Claim(kind, code, *_tested(check, case)) for kind, code, check in made]


def _tested(check, case):
    if check is None:
        return "unchecked", "there is no check for it"
    try:
        check(case)
    except Untrue as untrue:
        return "false", str(untrue)
    except Undecided as undecided:
        return "undecided", str(undecided)
    except Exception as error:
        return "unchecked", f"the check failed with {error!r}"
    return "true", ""
