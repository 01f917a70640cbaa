"""Linear algebra that keeps its digits."""
