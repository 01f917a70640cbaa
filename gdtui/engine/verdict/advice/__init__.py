"""Changes of settings that might mend a run, and the choice of one that does."""
