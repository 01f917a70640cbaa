"""The one kind of error that users see."""

from collections.abc import Iterable

# What other tools and textbooks call the same thing.
_OTHER_NAMES = {
    "alpha": "lr rate eta learning-rate learning_rate step-size",
    "steps": "iterations iters max-iter max_iter n-iter",
    "start": "x0 w0",
    "gradient": "jac fprime",
    "x": "feature features",
    "y": "target label",
    "scale": "normalize normalise standardize standardise",
    "right": "correct",
    "question": "quiz predict prediction",
}


class InputError(Exception):
    """Bad input. The message names the cause and the way out; commands exit with status 2."""


def suggest(typed: str, known: Iterable[str], prefix: str = "") -> str:
    """' Did you mean …?' for the nearest known name, or '' when none is near."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    for name, others in _OTHER_NAMES.items():
        if name in by_folded:
            by_folded = dict.fromkeys(others.split(), by_folded[name]) | by_folded
    nearest = get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean '{prefix}{by_folded[nearest[0]]}'?" if nearest else ""
