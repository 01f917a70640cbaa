"""A long table is worked through a block of rows at a time."""

from collections.abc import Iterator

from gdtui.common.progress import ProgressCallback, ignore_progress

BLOCK_VALUES = 32_768  # a block of this many numbers stays in the processor's cache


def row_blocks(
    rows: int,
    width: int,
    on_progress: ProgressCallback = ignore_progress,
    doing: str = "",
    at_least: int = 64,
) -> Iterator[slice]:
    size = max(BLOCK_VALUES // width, at_least)
    for first in range(0, rows, size):
        if first:
            on_progress(doing, first / rows)
        yield slice(first, first + size)
