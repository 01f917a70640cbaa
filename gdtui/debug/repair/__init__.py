"""Mends a fault with a small change that has been run."""
