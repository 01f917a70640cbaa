"""The terminal beneath Textual: what it can do, its input, and frames as few bytes."""
