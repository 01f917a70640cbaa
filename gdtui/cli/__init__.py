"""The commands. Each imports what it needs when it is chosen."""
