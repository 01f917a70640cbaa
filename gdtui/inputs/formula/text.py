"""Trees written as a person would write them, in a form that can be typed back in."""

import re
from collections.abc import Sequence
from decimal import Context
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from gdtui.inputs.formula.tree import HALF, Node, as_power, bottom_up, factors_of, is_whole
from gdtui.text.scripts import superscript

# How tightly a piece of text holds together.
_SUM, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(5)
_DIGITS = Context(prec=17)
_LETTER = re.compile(r"[^\W\d]\d*[⁰¹²³⁴-⁹]*")
_SMALL_FRACTION = 10_000


class _Text(NamedTuple):
    body: str
    holds: int
    negative: bool = False

    def signed(self) -> str:
        return "−" + self.at_least(_QUOTIENT, signed=False) if self.negative else self.body

    def at_least(self, holds: int, signed: bool = True) -> str:
        if self.negative and signed:
            return f"({self.signed()})"
        return self.body if self.holds >= holds else f"({self.body})"


def written(trees: Sequence[Node], decimals: bool, longest: int) -> list[str]:
    """With `decimals`, 0.5x; without, x/2. Text past `longest` characters ends in an ellipsis."""
    writer = _TreeWriter(decimals)
    for part in bottom_up(*trees):
        text = writer.write(part)
        if len(text.body) > longest:
            text = text._replace(body=text.body[:longest] + "…")
        writer.texts[part] = text
    return [writer.texts[tree].signed() for tree in trees]


class _TreeWriter:
    def __init__(self, decimals: bool) -> None:
        self.texts: dict[Node, _Text] = {}
        self._decimals = decimals

    def write(self, part: Node) -> _Text:
        args = [self.texts[arg] for arg in part.args]
        match part.kind:
            case "variable" | "constant":
                return _Text(part.name, _ATOM)
            case "+":
                rest = [
                    (" − " if term.negative else " + ") + term.at_least(_QUOTIENT, signed=False)
                    for term in args[1:]
                ]
                return _Text(args[0].signed() + "".join(rest), _SUM)
            case "^" if part.args[1].kind != "number":
                return _Text(f"{args[0].at_least(_ATOM)}^{_exponent(args[1])}", _POWER)
            case "number" | "*" | "^":
                return self._product(factors_of(part))
            case "abs" if "|" not in args[0].body:
                return _Text(f"|{args[0].signed()}|", _ATOM)
            case function:
                return _Text(f"{function}({', '.join(arg.signed() for arg in args)})", _ATOM)

    def _product(self, factors: Sequence[Node]) -> _Text:
        tops: list[_Text] = []
        bottoms: list[_Text] = []
        negative = False
        for factor in factors:
            base, exponent = as_power(factor)
            if factor.kind == "number":
                top, bottom = self._ratio(abs(factor.value))
                tops.append(_Text(top, _ATOM))
                bottoms += [_Text(bottom, _ATOM)] if bottom else []
                negative ^= factor.value < 0
            elif base is factor:
                text = self.texts[factor]
                tops.append(text._replace(negative=False))
                negative ^= text.negative
            else:
                (bottoms if exponent < 0 else tops).append(self._power(base, abs(exponent)))
        above = _side_by_side([top for top in tops if top.body != "1"] or [_Text("1", _ATOM)])
        if not bottoms:
            return _Text(above.at_least(_SUM), above.holds, negative)
        below = _side_by_side(bottoms).at_least(_POWER)
        return _Text(f"{above.at_least(_PRODUCT)}/{below}", _QUOTIENT, negative)

    def _power(self, base: Node, exponent: Fraction) -> _Text:
        text = self.texts[base]
        if exponent == 1:
            return _Text(text.at_least(_SUM), _ATOM if text.negative else text.holds)
        if exponent == HALF.value:
            bare = base.kind in ("variable", "constant") or (is_whole(base) and base.value >= 0)
            return _Text("√" + (text.body if bare else f"({text.signed()})"), _POWER)
        top, bottom = self._ratio(exponent)
        if bottom or not top.isdigit():
            raised = f"^({top}/{bottom})" if bottom else f"^{top}"
        elif text.body.startswith(f"{base.kind}(") and base.kind.isalpha():
            return _Text(text.body.replace("(", superscript(top) + "(", 1), _POWER)
        else:
            raised = superscript(top)
        return _Text(text.at_least(_ATOM) + raised, _POWER)

    def _ratio(self, value: Fraction) -> tuple[str, str]:
        """The digits above the line, and below it if there is one."""
        top, bottom = value.as_integer_ratio()
        decimal = _DIGITS.divide(top, bottom).normalize(_DIGITS)
        is_exact = decimal == value
        if 1 < bottom < _SMALL_FRACTION and top < 10**15 and not (self._decimals and is_exact):
            return str(top), str(bottom)
        plain = -5 < decimal.adjusted() < 9 or 0 <= decimal.adjusted() < len(decimal.as_tuple()[1])
        return format(decimal, "f" if plain else "e").replace("e+", "e"), ""


def _exponent(text: _Text) -> str:
    is_name = text.body.isalnum() and text.holds == _ATOM and not text.negative
    return text.body if is_name else f"({text.signed()})"


def _side_by_side(factors: Sequence[_Text]) -> _Text:
    if len(factors) == 1:
        return factors[0]
    texts = [factor.at_least(_PRODUCT) for factor in factors]
    joined = texts[0]
    for left, right in pairwise(texts):
        joined += right if _needs_no_dot(left, right) else "·" + right
    return _Text(joined, _PRODUCT)


def _needs_no_dot(left: str, right: str) -> bool:
    if re.fullmatch(r"[\d.]+", left):
        return not re.match(r"e?[\d.]", right, re.IGNORECASE)
    if _LETTER.fullmatch(left):
        return right[0] in "(√" or (right[0] in "wxyz" and bool(_LETTER.fullmatch(right)))
    return right[0] == "(" and left[0] == "("
