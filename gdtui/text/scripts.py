"""Raised and lowered characters."""

SUPERSCRIPTS = dict(zip("0123456789+−()niTkjt", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀᵏʲᵗ", strict=True))
SUBSCRIPTS = dict(zip("0123456789+−=ijkmnt", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₘₙₜ", strict=True))
SUPERSCRIPTS["m"] = "ᵐ"
FULL_SIZE = str.maketrans(
    {small: full for table in (SUPERSCRIPTS, SUBSCRIPTS) for full, small in table.items()}
)


def superscript(text: str) -> str:
    """`text` raised, or '' if some of it has no raised form."""
    return _small(text, SUPERSCRIPTS)


def subscript(text: str) -> str:
    return _small(text, SUBSCRIPTS)


def _small(text: str, forms: dict[str, str]) -> str:
    return "".join(map(forms.__getitem__, text)) if set(text) <= forms.keys() else ""
