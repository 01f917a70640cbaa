"""Lines of styled text, measured in terminal cells.

A style is a Rich style string. Text is never markup, and `fit` and `wrap` pass it through `shown`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from rich.cells import cell_len, chop_cells, set_cell_size

from gdtui.text.safe import shown

Span = tuple[str, str]
Line = list[Span]

# A space at which `wrap` breaks only when it must.
TIE = "\u00a0"

# Chinese and Japanese have no spaces: a line may break after any character, though not between
# one and its closing punctuation.
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60"
_CLOSING = "、。，．：；！？）」』】》〉"


def wide_in(text: str) -> str:
    """The wide characters, for a regular expression. Listing them is slow, and seldom needed."""
    return _WIDE if max(text, default="") >= _WIDE[0] else _WIDE[0]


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


def block(lines: Sequence[Line], width: int, height: int) -> list[Line]:
    """Exactly `width` by `height` cells."""
    blank = fit([], width)
    return [fit(lines[row], width) if row < len(lines) else blank for row in range(height)]


def shortened(text: str, width: int) -> str:
    return plain(fit([(text, "")], width)).rstrip()


def shortened_name(name: str, width: int) -> str:
    """Cut in the middle, because names such as region=north and region=south differ at the end."""
    if cell_len(name := shown(name)) <= width or width < 4:
        return shortened(name, width)
    ending = chop_cells(name[::-1], (width - 1) // 2)[0][::-1]
    return shortened(name, width - cell_len(ending)) + ending


def spread(left: Line, right: Line, width: int) -> Line:
    """`left` and `right` at the two ends of a line; `left` gives way."""
    room = min(width_of(right), width)
    return fit(left, width - room) + fit(right, room)


def wrap(line: Line, width: int, hanging: int = 0) -> list[Line]:
    """Lines of at most `width` cells, broken between words; folded ones start `hanging` in."""
    width = max(width, 2)
    spans = _shown_keeping_ties(line)
    if _size(spans) <= width and _is_one_line(plain(spans)):
        return [_untied(merged(spans))]
    hanging = min(hanging, width - 2)
    indent: Line = [(" " * hanging, "")] if hanging else []
    lines: list[Line] = [[]]
    used = 0
    gap: Line = []
    for word in _words_within(spans, width - hanging):
        if word[0][0] == "\n":
            lines.append([])
            used, gap = 0, []
        elif word[0][0][0] == " ":
            gap += word
        else:
            size, gap_size = _size(word), _size(gap)
            if used + gap_size + size <= width:
                lines[-1] += gap + word
                used += gap_size + size
            else:
                if used:
                    lines.append([*indent])
                    used = hanging
                for text, style in word:
                    for piece in chop_cells(text, width - hanging):
                        if used + cell_len(piece) > width:
                            lines.append([*indent])
                            used = hanging
                        lines[-1].append((piece, style))
                        used += cell_len(piece)
            gap = []
    return [_untied(merged(line)) for line in lines]


def _shown_keeping_ties(line: Line) -> Line:
    spans = [(TIE.join(map(shown, text.split(TIE))), style) for text, style in line]
    return [span for span in spans if span[0]]


def _untied(line: Line) -> Line:
    return [(text.replace(TIE, " "), style) for text, style in line]


def _words_within(line: Line, width: int) -> Iterator[Line]:
    for word in _words(line):
        yield from [word] if _size(word) <= width else _words(_untied(word))


def _is_one_line(text: str) -> bool:
    return "\n" not in text and not text.endswith(" ")


def _size(spans: Line) -> int:
    return cell_len(spans[0][0]) if len(spans) == 1 else sum(cell_len(text) for text, _ in spans)


def longest_word(line: Line) -> int:
    """The least width at which `wrap` splits no word."""
    words = _words([(shown(text), style) for text, style in line])
    return max((_size(word) for word in words if word[0][0].strip()), default=0)


def _words(line: Line) -> list[Line]:
    """Runs that must stay together. A word can change style part-way, as in `**bold**,`."""
    words: list[Line] = []
    joins = False
    for text, style in line:
        wide = wide_in(text)
        pieces = rf"((\n| +|[{wide}][{_CLOSING}]*)|[^ \n{wide}]+[{_CLOSING}]*)"
        for piece, breaks in re.findall(pieces, text):
            closes = piece[0] in _CLOSING and words and words[-1][0][0][0] not in " \n"
            if (joins and not breaks) or closes:
                words[-1].append((piece, style))
            else:
                words.append([(piece, style)])
            joins = not breaks
    return words


def merged(spans: Iterable[Span]) -> Line:
    """The same text, with neighbours of one style joined."""
    runs = groupby(spans, itemgetter(1))
    return [("".join([text for text, _ in run]), style) for style, run in runs]


def joined(lines: Iterable[Line], separator: str) -> Line:
    """As `str.join`, but empty lines are left out."""
    return [span for line in lines if line for span in ((separator, ""), *line)][1:]


def paragraphs(texts: Iterable[object], width: int) -> list[Line]:
    return [line for text in texts for line in wrap([(str(text), "")], width, hanging=2)]


def hang(marker: Line, body: Sequence[Line]) -> list[Line]:
    """`body` with `marker` before its first line, and the rest indented to match."""
    indent: Line = [(" " * width_of(marker), "")]
    return [marker + line for line in body[:1]] + [line and indent + line for line in body[1:]]


def columns(rows: Sequence[Sequence[str]], left: int = 0) -> list[str]:
    """Rows of cells as aligned text. The first `left` columns align left, the others right."""
    cells = [[shown(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(index: int, cell: str) -> str:
        padding = " " * (widths[index] - cell_len(cell))
        return cell + padding if index < left else padding + cell

    return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in cells]
