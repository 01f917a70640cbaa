"""Data files as people save them: bytes → text → layout → blocks → columns → a selection."""
