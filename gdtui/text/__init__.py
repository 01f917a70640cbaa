"""Numbers, maths, ASCII forms and safe user text."""

from gdtui.text.numbers import as_list, count, exact, num, read_number, scientific, vector
from gdtui.text.safe import ascii_only, avoid_ambiguous, character_set, safe, shown, use_ascii

__all__ = [
    "as_list",
    "ascii_only",
    "avoid_ambiguous",
    "character_set",
    "count",
    "exact",
    "num",
    "read_number",
    "safe",
    "scientific",
    "shown",
    "use_ascii",
    "vector",
]
