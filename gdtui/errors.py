"""The one kind of error that users see."""

from collections.abc import Iterable


class InputError(Exception):
    """Bad input. The message names the cause and the way out; commands exit with status 2."""


def suggest(typed: str, known: Iterable[str]) -> str:
    """' Did you mean …?' for the nearest known name, or '' when none is near."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
