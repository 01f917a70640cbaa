"""Runs that are made to test a cause, a forecast or a remedy."""
