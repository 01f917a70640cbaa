"""A notice or an error as lines."""

from gdtui.text.lines import Line, wrap


def message_lines(message: str, style: str, width: int) -> list[Line]:
    """Lines after the first may point at a place in a formula, so they are never re-flowed."""
    first, *pointing = message.split("\n")
    skip = max(len(pointing[-1].rstrip()) - width + 10, 0) if pointing else 0
    return wrap([(first, style)], width) + [[(row[skip:], "")] for row in pointing]
