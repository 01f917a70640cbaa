"""The part of the debugger that runs in the learner's interpreter.

It needs only the standard library of Python 3.9, and imports nothing else of gdtui's. It records
and replays, and draws no conclusion. It guards against accidents; it is no sandbox.
"""
