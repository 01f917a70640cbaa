"""The teacher's live board."""
