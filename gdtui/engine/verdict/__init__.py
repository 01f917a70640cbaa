"""The verdict on a run. It says what was seen, and names a cause only if that was tested.

observations.py reads the trace, experiments/ makes other runs, rules/ turns both into a finding,
and advice/ finds a remedy that works. Begin with rules/__init__.py.
"""
