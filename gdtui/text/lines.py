"""Lines of styled text, measured in terminal cells.

A style is a Rich style string. Text is never markup, and `fit` and `wrap` pass it through `shown`.
"""

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size

from gdtui.text.safe import shown

Span = tuple[str, str]
Line = list[Span]

# Chinese and Japanese have no spaces: a line may break after any character, though not between
# one and its closing punctuation.
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60"
_CLOSING = "、。，．：；！？）」』】》〉"
_PIECE = re.compile(rf"\n| +|[{_WIDE}][{_CLOSING}]*|[^ \n{_WIDE}]+[{_CLOSING}]*")
_BREAKS_AROUND = re.compile(rf"[ \n{_WIDE}]")


def plain(line: Line) -> str:
    return "".join(text for text, _ in line)


def width_of(line: Line) -> int:
    return sum(cell_len(shown(text)) for text, _ in line)


def fit(line: Line, width: int) -> Line:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    spans = [(shown(text).replace("\n", " "), style) for text, style in line if text]
    spare = width - sum(cell_len(text) for text, _ in spans)
    if spare >= 0:
        return [*spans, (" " * spare, "")] if spare else spans
    ellipsis = shown("…")[: max(width, 0)]
    room = width - len(ellipsis)
    kept: Line = []
    for text, style in spans:
        if cell_len(text) >= room:
            return [*kept, (set_cell_size(text, room) + ellipsis, style)]
        kept.append((text, style))
        room -= cell_len(text)
    return kept


def spread(left: Line, right: Line, width: int) -> Line:
    """`left` and `right` at the two ends of a line; `left` gives way."""
    room = min(width_of(right), width)
    return fit(left, width - room) + fit(right, room)


def wrap(line: Line, width: int) -> list[Line]:
    """Lines of at most `width` cells, broken between words."""
    width = max(width, 2)
    lines: list[Line] = [[]]
    used = 0
    gap: Line = []
    for word in _words(line):
        size = sum(cell_len(text) for text, _ in word)
        if word[0][0] == "\n":
            lines.append([])
            used, gap = 0, []
        elif word[0][0][0] == " ":
            gap += word
        else:
            gap_size = sum(len(text) for text, _ in gap)
            if used + gap_size + size > width:
                lines += [[]] if used else []
                used, gap, gap_size = 0, [], 0
            lines[-1] += gap
            used, gap = used + gap_size, []
            for text, style in word:
                for piece in chop_cells(text, width) if size > width else [text]:
                    if used + cell_len(piece) > width:
                        lines.append([])
                        used = 0
                    lines[-1].append((piece, style))
                    used += cell_len(piece)
    return [merged(line) for line in lines]


def _words(line: Line) -> list[Line]:
    """Runs that must stay together. A word can change style part-way, as in `**bold**,`."""
    words: list[Line] = []
    joins = False
    for text, style in line:
        for piece in _PIECE.findall(shown(text)):
            breaks = bool(_BREAKS_AROUND.match(piece))
            if (joins and not breaks) or (words and piece[0] in _CLOSING and words[-1][0][0] > " "):
                words[-1].append((piece, style))
            else:
                words.append([(piece, style)])
            joins = not breaks
    return words


def merged(spans: Iterable[Span]) -> Line:
    """The same text, with neighbours of one style joined."""
    line: Line = []
    for text, style in spans:
        if line and line[-1][1] == style:
            line[-1] = (line[-1][0] + text, style)
        else:
            line.append((text, style))
    return line


def hang(marker: Line, body: Sequence[Line]) -> list[Line]:
    """`body` with `marker` before its first line, and the rest indented to match."""
    indent: Line = [(" " * width_of(marker), "")]
    return [(indent if row else marker) + line for row, line in enumerate(body)]


def columns(rows: Sequence[Sequence[str]], left: int = 0) -> list[str]:
    """Rows of cells as aligned text. The first `left` columns align left, the others right."""
    cells = [[shown(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(index: int, cell: str) -> str:
        padding = " " * (widths[index] - cell_len(cell))
        return cell + padding if index < left else padding + cell

    return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in cells]
