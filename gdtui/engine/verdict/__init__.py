"""The verdict on a run: its outcome, the cause and the fix. Begin with rules/__init__.py."""
