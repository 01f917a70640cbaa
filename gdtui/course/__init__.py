"""A course: its lessons, items, exercises and practice, and what learners have done in it."""
