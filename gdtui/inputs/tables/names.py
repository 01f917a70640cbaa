"""What columns are called, and finding the one that the user means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from gdtui.common.errors import InputError, suggest
from gdtui.inputs.tables.cells import folded, quoted, trimmed
from gdtui.text import as_list


def column_names(header: Sequence[str] | None, width: int) -> tuple[str, ...]:
    """Distinct names. A column with none, or with another's, is known by its position."""
    names = [
        unicodedata.normalize("NFC", " ".join(trimmed(name).split())) or f"col{position}"
        for position, name in enumerate(header or [""] * width, 1)
    ]
    times = Counter(names)
    return tuple(
        f"{name} (col{position})" if times[name] > 1 else name
        for position, name in enumerate(names, 1)
    )


def find_column(names: Sequence[str], typed: str) -> int:
    """The index of the column with this name, in any letter case, or at this position from 1."""
    if typed in names:
        return names.index(typed)
    wanted = " ".join(folded(typed).split())
    if wanted.startswith("#") and wanted not in map(folded, names):
        wanted = wanted.lstrip("# ")  # the mark of a header that is written as a comment
    matches = [
        index
        for index, name in enumerate(names)
        if wanted in (folded(name), folded(name).removesuffix(f" (col{index + 1})"))
    ]
    if len(matches) > 1:
        positions = " or ".join(str(index + 1) for index in matches[:5])
        raise InputError(
            f"Several columns are named {quoted(typed)}. Give a position: {positions}."
        )
    if matches:
        return matches[0]
    if re.fullmatch(r"-?\d{1,9}", wanted):
        if 1 <= int(wanted) <= len(names):
            return int(wanted) - 1
        raise InputError(f"There is no column {wanted}. Positions run from 1 to {len(names)}.")
    if "," in typed:
        raise InputError(f"There is no column {quoted(typed)}. Give the flag once for each column.")
    advice = suggest(typed[:100], names) or f" The columns are {listed(names, 12)}."
    raise InputError(f"There is no column {quoted(typed)}.{advice}")


def listed(names: Sequence[str], most: int = 6) -> str:
    return as_list(map(quoted, names), most)
