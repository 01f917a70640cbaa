"""Endless drills with fresh numbers, led by what the learner got wrong."""
