"""A slice of the audit in benchmarks/audit."""

import pytest

from benchmarks.audit import audit_all


@pytest.mark.parametrize("first", [0, 30])
def test_generated_problems_get_true_verdicts(first):
    totals, faults = audit_all(range(first, first + 24))
    assert faults == []
    assert totals["advice"] >= 8
    assert totals["checked forecasts"] >= 2
