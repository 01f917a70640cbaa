"""A slice of the audit in benchmarks/audit."""

import pytest

from benchmarks.audit import audit_all


@pytest.mark.parametrize("first", [0, 30])
def test_generated_problems_get_true_verdicts(first):
    totals, faults = audit_all(range(first, first + 24))
    assert faults == []
    assert totals["advice"] >= 8
    assert totals["checked forecasts"] >= 2


def test_slow_runs_at_the_edges_of_the_theory():
    """Noise that has not yet begun, α exactly at a limit, and a goal set by 1% of the way."""
    assert audit_all([10_083, 10_372, 10_402, 10_672])[1] == []
