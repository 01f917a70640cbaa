"""The register of checks. A check takes a Case, and raises Untrue if the claim does not hold."""

import math

OUTCOMES, HEADLINES, CAUSES, REMARKS = {}, {}, {}, {}


class Untrue(Exception):
    """Its message is what the audit saw instead."""


def checks(register, *codes):
    def add(check):
        register.update(dict.fromkeys(codes, check))
        return check

    return add


def require(holds, otherwise):
    if not holds:
        raise Untrue(otherwise)


def require_number(quoted, true, what, within=1e-3, absolute=1e-12):
    close = math.isclose(quoted, true, rel_tol=within, abs_tol=absolute)
    require(close, f"{what} is {true:.6g}, not {quoted:.6g}")
