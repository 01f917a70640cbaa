"""Formulas as people type them, with exact derivatives. Begin with read.py."""
