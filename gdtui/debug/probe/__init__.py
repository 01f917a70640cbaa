"""The part of the debugger that runs in the learner's interpreter.

It needs only the standard library of Python 3.9, and imports nothing else of gdtui's. The real run
is not changed or watched: it only leaves snapshots, and all watching is done in replays from them.
The probe draws no conclusion. It guards against accidents; it is no sandbox.
"""
