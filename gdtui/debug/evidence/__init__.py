"""What replays show about a program. Nothing here names a fault."""
