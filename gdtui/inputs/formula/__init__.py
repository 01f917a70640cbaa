"""Formulas as people type them, with exact derivatives."""

from gdtui.inputs.formula.read import read_formula

__all__ = ["read_formula"]
