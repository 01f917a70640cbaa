"""Colours for Python source."""

import keyword
import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from gdtui.text.palette import BLUE, FAINT, TEAL, VIOLET

_TOKEN = re.compile(
    r"(?P<comment>#.*)|(?P<text>(?s:\"\"\".*?\"\"\"|'''.*?''')|\"[^\"\n]*\"|'[^'\n]*')"
    rf"|(?P<keyword>\b(?:{'|'.join(keyword.kwlist)})\b)|(?P<function>(?<=\bdef )\w+)"
)
_STYLES = {"comment": FAINT, "text": TEAL, "keyword": VIOLET, "function": f"bold {BLUE}"}


@lru_cache(maxsize=1)
def highlights(lines: tuple[str, ...]) -> dict[int, list[tuple[str, int, int]]]:
    """For each row: a style, and the columns where it starts and ends."""
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    rows: dict[int, list[tuple[str, int, int]]] = {}
    for token in _TOKEN.finditer("\n".join(lines)):
        start, end = token.span()
        for row in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            span = (max(start - starts[row], 0), end - starts[row])
            rows.setdefault(row, []).append((_STYLES[str(token.lastgroup)], *span))
    return rows
