"""Lets a replay get through the program without any effect outside it.

Writes go to a private copy of the files (overlay, descriptors), work that needs other processes or
a screen is done in place or left out (libraries), and the rest is refused (barriers).
"""

from __future__ import annotations

import os
import sys

from . import barriers, descriptors, libraries, overlay
from .barriers import OUTWARD_EVENTS, reaches_out, refusals
from .descriptors import OpenFiles, let_go, open_files

__all__ = [
    "OUTWARD_EVENTS",
    "OpenFiles",
    "enter",
    "let_go",
    "open_files",
    "prepare",
    "reaches_out",
    "refusals",
]


def prepare(scratch: str) -> None:
    """Called once in a snapshot. From then on, only the folder `scratch` can be written."""
    scratch = os.path.realpath(scratch)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(name, None)
    os.environ.update(MPLBACKEND="agg", NUMBA_DISABLE_JIT="1")
    # JAX must compute in the calling thread, since a fork has no others.
    os.environ.update(JAX_CPU_ENABLE_ASYNC_DISPATCH="0", PJRT_NPROC="1")
    if jax := sys.modules.get("jax"):
        jax.config.update("jax_cpu_enable_async_dispatch", False)
    sys.dont_write_bytecode = True
    overlay.use(scratch)
    descriptors.survey()
    libraries.adapt()
    barriers.erect(scratch)


def enter(files: OpenFiles) -> None:
    """Called in each replay."""
    refusals.clear()
    overlay.begin(files.folder, files.names, files.time)
    descriptors.restore(files)
