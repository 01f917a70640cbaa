"""Formulas, tables and built-in names, turned into problems."""
