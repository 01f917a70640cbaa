"""Forks that go on exactly as their parent would."""

from __future__ import annotations

import os
import random
import sys
import warnings

_FIRST_PROCESS = os.getpid()
_entropy = random.Random()


def is_first_process() -> bool:
    """False in replays, and in the children that the program forks."""
    return os.getpid() == _FIRST_PROCESS


def fork() -> int:
    """Python would give the child new random numbers."""
    states = random.getstate(), _entropy.getstate()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about threads, which the child does not use
        child = os.fork()
    if not child:
        random.setstate(states[0])
        _entropy.setstate(states[1])
    return child


def share_entropy() -> None:
    """numpy's unseeded generators stay unpredictable, but are the same in a run and its replays."""
    if hasattr(sys.modules.get("numpy"), "random"):
        sys.modules["numpy.random.bit_generator"].randbits = _entropy.getrandbits  # type: ignore[attr-defined]


os.register_at_fork(after_in_child=_entropy.seed)
