"""Editing and grading an exercise without leaving the lesson."""
