"""Markdown as styled lines, in styles that read on dark and light terminals alike."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from markdown_it.token import Token

from gdtui.text.dialect import parser
from gdtui.text.lines import TIE, Line, hang, merged, plain, wide_in, width_of, wrap
from gdtui.text.palette import BLUE, VIOLET
from gdtui.text.safe import shown
from gdtui.text.symbols import in_maths, in_prose
from gdtui.text.tables import table

_HEADINGS = {"h1": f"bold underline {BLUE}", "h2": f"bold {BLUE}"}
_EMPHASIS = {"strong": "bold", "em": "italic", "s": "dim", "a": "underline"}
_CODE_COMMENT = re.compile(r"""[^#"']*?(?<!\S)(#(?: .*)?)""")
# An indent that would leave less room than this is left out.
_NARROWEST = 8
_SMALL_SUM = re.compile(r"(?<!\S)\S{1,12}(?: [=×−+<>/≈] \S{1,12})+")
_SHORT_FORMULA = 24
_ONE_LINE = 400
_LONGEST_PROMPT = 4000
# A longer page is shown as it was typed: parsing one can take many seconds and most of a gigabyte.
_LONGEST_PAGE = 200_000


@dataclass
class _Block:
    token: Token
    children: list["_Block"] = field(default_factory=list)


def one_line(markdown: str) -> str:
    """The words of a title or a prompt, for a row of a table. A long text is cut short."""
    blocks = _parsed(markdown[:_LONGEST_PROMPT])
    lines = _Page(stacks_maths=False).blocks(blocks, _ONE_LINE)
    return " ".join(" ".join(map(plain, lines)).split())[:_ONE_LINE]


def render(source: str, width: int) -> list[Line]:
    """Lines of at most `width` cells, with no blank one first or last."""
    if len(source) > _LONGEST_PAGE:
        return _stacked([wrap([(source.replace("\r\n", "\n"), "")], width)], tight=True)
    return _Page().blocks(_parsed(source), max(width, 2))


def _parsed(source: str) -> list[_Block]:
    page: list[_Block] = []
    open_blocks = [page]
    for token in parser().parse(source):
        if token.nesting < 0:
            open_blocks.pop()
            continue
        block = _Block(token)
        open_blocks[-1].append(block)
        if token.nesting > 0:
            open_blocks.append(block.children)
    return page


class _Page:
    def __init__(self, stacks_maths: bool = True) -> None:
        self._stacks_maths = stacks_maths
        self._addresses_shown: set[str] = set()

    def blocks(self, blocks: list[_Block], width: int, tight: bool = False) -> list[Line]:
        return _stacked((self._block(block, width) for block in blocks), tight)

    def _block(self, block: _Block, width: int) -> list[Line]:
        token = block.token
        match token.type:
            case "paragraph_open":
                return wrap(self._text(block), width)
            case "heading_open":
                return wrap(self._text(block, _HEADINGS.get(token.tag, "bold")), width)
            case "bullet_list_open" | "ordered_list_open":
                return self._list(block, width)
            case "blockquote_open":
                bar: Line = [(shown("│ "), "dim")] if width - 2 >= _NARROWEST else []
                return [bar + line for line in self.blocks(block.children, width - width_of(bar))]
            case "table_open":
                return self._table(block, width)
            case "hr":
                return [[(shown("─") * width, "dim")]]
            case _ if token.type == "maths_block" or token.info.strip() == "math":
                return _display_maths(token.content, width, self._stacks_maths)
            case _:
                return _code(token.content, width)

    def _list(self, block: _Block, width: int) -> list[Line]:
        items = block.children
        if block.token.tag == "ol":
            first = int(block.token.attrs.get("start", 1))
            digits = len(str(first + len(items) - 1))
            markers = [f"{first + index:>{digits}}. " for index in range(len(items))]
        else:
            markers = [shown("• ")] * len(items)
        parts = [part.token for item in items for part in item.children]
        tight = all(part.hidden for part in parts if part.type == "paragraph_open")

        def lines(marker: str, item: _Block) -> list[Line]:
            if width - len(marker) < _NARROWEST:
                return wrap([(marker, "")], width) + self.blocks(item.children, width, tight)
            body = self.blocks(item.children, width - len(marker), tight)
            return hang([(marker, "")], body or [[]])

        return _stacked(map(lines, markers, items), tight)

    def _table(self, block: _Block, width: int) -> list[Line]:
        head, *body = (row.children for section in block.children for row in section.children)
        return table(
            [self._text(cell, "bold") for cell in head],
            [[self._text(cell) for cell in row] for row in body],
            [str(cell.token.attrs.get("style", "")).removeprefix("text-align:") for cell in head],
            width,
        )

    def _text(self, block: _Block, style: str = "") -> Line:
        line = merged(self._inline(block.children[0].token.children or [], style))
        if line:
            line[0] = (line[0][0].lstrip(" "), line[0][1])
        return line

    def _inline(self, tokens: list[Token], style: str) -> Line:
        line: Line = []
        styles = [style]
        links: list[tuple[int, str]] = []
        soft_breaks: list[int] = []
        for token in tokens:
            if token.nesting > 0:
                styles.append(_with(styles[-1], _EMPHASIS[token.tag]))
            elif token.nesting < 0:
                styles.pop()
            style = styles[-1]
            match token.type:
                case "link_open":
                    links.append((len(line), str(token.attrs["href"])))
                case "link_close":
                    start, address = links.pop()
                    line += self._address(address, plain(line[start:]))
                case "image":
                    line += self._inline(token.children or [], _with(style, "italic"))
                case "softbreak" if soft_breaks[-1:] != [len(line) - 1]:
                    soft_breaks.append(len(line))
                    line.append((" ", style))
                case "hardbreak":
                    line.append(("\n", style))
                case "code_inline":
                    line.append((_tied(token.content), _with(style, VIOLET)))
                case "maths":
                    line += in_maths(_tied("; ".join(_maths(token.content))), style)
                case _ if token.content:
                    text = _SMALL_SUM.sub(lambda found: _tied(found[0]), token.content)
                    line += in_prose(text, style)
        for at in soft_breaks:
            before, after = plain(line[at - 1 : at]), plain(line[at + 1 : at + 2])
            pair = before[-1:] + after[:1]
            if re.fullmatch(f"[{wide_in(pair)}]{{2}}", pair):
                line[at] = ("", "")
        return [span for span in line if span[0]]

    def _address(self, address: str, label: str) -> Line:
        """A link's address, the first time that it says more than its label."""
        if address in self._addresses_shown:
            return []
        self._addresses_shown.add(address)
        readable = parser().normalizeLinkText(address)
        if readable.removeprefix("mailto:") in (label, "") or readable.startswith("#"):
            return []
        return [(" ", ""), (f"({readable})", "dim")]


def _with(style: str, more: str) -> str:
    return style if more in style else f"{style} {more}".lstrip()


def _tied(text: str) -> str:
    """A short formula reads best on one line."""
    return text.replace(" ", TIE) if len(text) <= _SHORT_FORMULA else text


def _stacked(parts: Iterable[list[Line]], tight: bool) -> list[Line]:
    lines: list[Line] = []
    for part in parts:
        filled = [row for row, line in enumerate(part) if plain(line).strip()]
        if filled:
            lines += [[]] if lines and not tight else []
            lines += part[filled[0] : filled[-1] + 1]
    return lines


def _maths(latex: str) -> list[str]:
    from gdtui.text.maths import maths_rows

    return maths_rows(latex)


def _display_maths(latex: str, width: int, stacked: bool) -> list[Line]:
    from gdtui.text.displayed_maths import layout

    rows = stacked and layout(latex, width)
    return rows or _set_off([in_maths(row) or [("", "")] for row in _maths(latex)], width)


def _code(code: str, width: int) -> list[Line]:
    def styled(row: str) -> Line:
        comment = _CODE_COMMENT.fullmatch(row)
        return [(row[: comment.start(1)], ""), (comment[1], "dim")] if comment else [(row, "")]

    return _set_off([styled(row.rstrip()) for row in code.expandtabs(4).split("\n")], width)


def _set_off(rows: list[Line], width: int) -> list[Line]:
    """Rows as they were typed, indented unless that alone would fold one."""
    margin = 0 if max(map(width_of, rows), default=0) + 2 > width else 2
    return [
        merged([(" " * margin, ""), *line]) if margin and line else line
        for row in rows
        for line in _folded(row, width)
    ]


def _folded(row: Line, width: int) -> Iterator[Line]:
    """A long row goes on further in than it began, so that it is not taken for a new one."""
    text, style = row[0]
    lead = len(text) - len(text.lstrip(" "))
    if width_of(row) <= width or width < 2 * _NARROWEST:
        yield from wrap(row, width)
        return
    lead = min(lead, width // 2 - 4)
    lines = wrap([(text.lstrip(" "), style), *row[1:]], width - lead, hanging=4)
    for line in lines:
        yield merged([(" " * lead, ""), *line]) if lead else line
