"""The Markdown that lessons are written in: CommonMark with tables and maths, and no HTML."""

import re
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_inline import StateInline, emphasis

from gdtui.text.lines import wide_in

# Below markdown-it's own limit of 20, at which it drops the rest of the document.
_DEEPEST = 16
# Prices are kept out by Pandoc's rule (no space just inside either dollar, and no digit just
# after), and by not starting at a number that a word follows.
_MATHS = re.compile(
    r"\$\$([^$`]+)\$\$|\$`([^$`]+)`\$|\$(?!\s|[\d.,]+ [a-z]{2,} )([^$`]+)(?<![\s\\])\$(?!\d)"
)
_MATHS_BLOCK = re.compile(
    r"(?:\$\$(?:[^$\n]|\n(?!\s*\n))+\$\$|\\\[(?:\\[^][]|[^\\\n]|\n(?!\s*\n)){1,5000}?\\\]) *$",
    re.MULTILINE,
)
_BRACKETED_MATHS = re.compile(r"\\\(((?:\\[^()]|[^\\])+)\\\)|\\\[((?:\\[^][]|[^\\])+)\\\]")
# Markdown also escapes plain brackets in this way, as in \[1\] and \(see above\).
_SURELY_MATHS = re.compile(r"[\\^_=+]")
_WORD = re.compile(r"[^\W\d]{4}")
# Letters, digits and scripts, but not Chinese, where stars between letters are emphasis.
_OPERAND = r"(?=[0-\u052f\u1d00-\u209f])[^\W_]"
_PRODUCT = re.compile(rf"(?:(?<={_OPERAND})|(?<=[)\]]))\*\*?(?={_OPERAND}|[(\[√])")


@cache
def parser() -> MarkdownIt:
    """Adds the tokens `maths` (inline) and `maths_block`. Comments leave no token."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    markdown.block.ruler.before("table", "too_deep", _too_deep)
    markdown.block.ruler.before("fence", "comment", _comment_block, {"alt": ["paragraph"]})
    markdown.block.ruler.before("fence", "maths", _maths_block, {"alt": ["paragraph"]})
    for rule in (_comment, _maths, _product):
        markdown.inline.ruler.before("emphasis", rule.__name__, rule)
    markdown.inline.ruler.before("escape", "bracketed_maths", _bracketed_maths)
    markdown.inline.ruler.at("emphasis", _emphasis)
    return markdown


def _too_deep(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return state.level >= _DEEPEST and paragraph(state, line, end, silent)


@lru_cache(maxsize=2)
def _last_comment_end(source: str) -> int:
    """Saves searching to the end of the text again from every comment that is never closed."""
    return source.rfind("-->")


def _past_comment(source: str, start: int) -> int | None:
    if source.startswith("<!--", start) and _last_comment_end(source) > start:
        return source.index("-->", start) + len("-->")
    return None


def _line_holding(state: StateBlock, position: int, line: int, end: int) -> int | None:
    return next((row for row in range(line, end) if state.eMarks[row] >= position), None)


def _comment_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A comment of several lines, which may hold anything. `_comment` takes the others."""
    past = _past_comment(state.src, state.bMarks[line] + state.tShift[line])
    last = None if past is None else _line_holding(state, past, line, end)
    if past is None or last is None or last == line:
        return False
    if not silent:
        state.bMarks[last] = past
        state.tShift[last] = state.skipSpaces(past) - past
        state.sCount[last] = state.blkIndent
        state.line = last
    return True


def _maths_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Taken whole, so that a row which starts with + or - does not become a list."""
    match = _MATHS_BLOCK.match(state.src, state.bMarks[line] + state.tShift[line])
    last = match and _line_holding(state, match.end(), line, end)
    if last is None:
        return False
    if not silent:
        lines = state.getLines(line, last + 1, state.blkIndent, False)
        state.push("maths_block", "", 0).content = lines.strip()[2:-2]
        state.line = last + 1
    return True


def _comment(state: StateInline, silent: bool) -> bool:
    past = _past_comment(state.src, state.pos)
    if past is None or past > state.posMax:
        return False
    if not silent and state.src[past : past + 1].isspace():
        state.pending = state.pending.rstrip(" ")
    state.pos = past
    return True


def _maths(state: StateInline, silent: bool) -> bool:
    match = _MATHS.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("maths", "", 0).content = match[1] or match[2] or match[3]
    state.pos = match.end()
    return True


def _product(state: StateInline, silent: bool) -> bool:
    """Stars between two operands, as in a*b or x**2, are arithmetic."""
    match = _PRODUCT.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    ends_bold = match[0] == "**" and state.delimiters and state.delimiters[-1].open
    if ends_bold and not state.src[match.end()].isdigit():
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


def _bracketed_maths(state: StateInline, silent: bool) -> bool:
    match = _BRACKETED_MATHS.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    latex = match[1] or match[2]
    if not _SURELY_MATHS.search(latex) and (match[2] or _WORD.search(latex)):
        return False
    if not silent:
        state.push("maths", "", 0).content = latex
    state.pos = match.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space between punctuation's stars and a word, but Chinese has none."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start] == "*" and re.search(f"[{wide_in(before + after)}]", before + after):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = bool(after.strip()), bool(before.strip())
    return True
