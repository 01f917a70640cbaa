"""Watches a learner's own program descend, and names what is wrong with it."""
