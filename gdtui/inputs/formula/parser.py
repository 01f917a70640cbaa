"""Tokens as a tree, exactly as typed. Two stacks do the work, so any depth is safe."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from gdtui.inputs.formula.tokens import FormulaError, Token, out_of_place
from gdtui.inputs.formula.tree import (
    HALF,
    MINUS_ONE,
    ONE,
    E,
    Node,
    factors_of,
    node,
    number,
    simplified,
    terms_of,
)
from gdtui.inputs.formula.values import OF_SEVERAL

# How tightly each operation binds. In `sin 2x + 1` the function is bare, and 2x is its argument.
_BRACKET, _SUM, _PRODUCT, _BARE_FUNCTION, _ARGUMENT, _PREFIX, _POWER = range(7)
_BINARY = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "⁽": "⁾"}
_THIRD = number(Fraction(1, 3))
_ROOTS = {"√": HALF, "sqrt": HALF, "∛": _THIRD, "cbrt": _THIRD}


class _Pending(NamedTuple):
    binds: int
    token: Token
    function: Token | None = None  # for a bracket, the function that it belongs to
    commas: int = 0  # and how many commas it has held so far


class Parser:
    def __init__(self) -> None:
        # Every part that has no variable in it, and where it was typed.
        self.constants: dict[Node, int] = {}
        self._operands: list[Node] = []
        self._pending: list[_Pending] = []

    def parse(self, tokens: Iterable[Token]) -> Node:
        """`tokens` must not be empty."""
        complete = False  # what has been read so far ends in a whole operand
        last = Token("", 0, "")
        for token in tokens:
            complete = self._after_operand(token, last) if complete else self._operand(token, last)
            last = token
        if not complete:
            wanted = f"{last.text}(x)" if last.kind == "function" else "a number or a variable"
            raise FormulaError(
                f"The formula stops short after '{last.text}'. Add {wanted}.", last.at
            )
        self._reduce(_SUM)
        if self._pending:
            opener = self._pending[-1].token
            closer = _CLOSERS[opener.kind]
            raise FormulaError(f"This '{opener.text}' is never closed. Add '{closer}'.", opener.at)
        return self._operands[0]

    def _operand(self, token: Token, last: Token) -> bool:
        if token.kind == "operand":
            self._operands.append(token.tree)
        elif token.kind in "([{" and last.kind == "function":
            self._pending[-1] = _Pending(_BRACKET, token, last)
        elif token.kind in "([{|":
            self._pending.append(_Pending(_BRACKET, token))
        elif token.kind == "function":
            self._pending.append(_Pending(_BARE_FUNCTION, token))
        elif token.kind in "+-√∛":
            self._pending.append(_Pending(_PREFIX, token))
        else:
            raise FormulaError(f"Put a number or a variable before '{token.text}'.", token.at)
        return token.kind == "operand"

    def _after_operand(self, token: Token, last: Token) -> bool:
        if token.kind in _BINARY:
            # Powers group from the right, and the others from the left.
            self._reduce(_BINARY[token.kind] + (token.kind == "^"))
            self._pending.append(_Pending(_BINARY[token.kind], token))
            return False
        if token.kind == ",":
            self._next_argument(token)
            return False
        if token.kind == "⁽":
            self._pending.append(_Pending(_BRACKET, token))
            return False
        if token.kind in ")]}⁾" or (token.kind == "|" and self._inside_bars()):
            self._close(token)
            return True
        self._imply_product(token, last)
        return self._operand(token, last)

    def _next_argument(self, comma: Token) -> None:
        self._reduce(_SUM)
        bracket = self._pending.pop() if self._pending else None
        if not (bracket and bracket.function and bracket.function.text in OF_SEVERAL):
            raise out_of_place(comma.text, comma.at)
        self._pending.append(bracket._replace(commas=bracket.commas + 1))

    def _inside_bars(self) -> bool:
        brackets = (each.token.kind for each in reversed(self._pending) if each.binds == _BRACKET)
        return next(brackets, "") == "|"

    def _imply_product(self, token: Token, last: Token) -> None:
        if token.kind == "operand" and token.tree.kind == "number":
            raise FormulaError(f"Put a sign, such as * or ^, before {token.text}.", token.at)
        touches = token.at == last.at + len(last.text)
        if touches and token.tree.kind == "variable" and self._in_power_of_e():
            raise FormulaError(
                "Use brackets to show where the power ends: e^(2x) or (e^2)x.", token.at
            )
        self._reduce(_ARGUMENT)
        in_argument = self._pending and self._pending[-1].binds == _BARE_FUNCTION
        ends_argument = token.kind == "function" or (token.kind in "([{" and not touches)
        binds = _ARGUMENT if in_argument and not ends_argument else _PRODUCT
        self._reduce(binds)
        self._pending.append(_Pending(binds, Token("*", token.at, "")))

    def _in_power_of_e(self) -> bool:
        binds = [each.binds for each in self._pending[-2:] if each.binds != _PREFIX]
        return binds[-1:] == [_POWER] and self._operands[-2] is E

    def _close(self, token: Token) -> None:
        self._reduce(_SUM)
        if not self._pending:
            raise FormulaError(
                f"This '{token.text}' closes nothing. Remove it, or open it.", token.at
            )
        _, opener, function, commas = self._pending.pop()
        if (closer := _CLOSERS[opener.kind]) != token.kind:
            raise FormulaError(
                f"'{opener.text}' is still open here. Close it with '{closer}'.", token.at
            )
        if function:
            self._call(function, commas)
        elif opener.kind == "|":
            self._call(opener._replace(text="abs"))
        elif opener.kind == "⁽":
            self._combine(opener._replace(kind="^"))

    def _reduce(self, binds: int) -> None:
        """Carries out the pending operations that bind at least this tightly."""
        while self._pending and self._pending[-1].binds >= binds:
            pending, token, *_ = self._pending.pop()
            if pending not in (_PREFIX, _BARE_FUNCTION):
                self._combine(token)
            elif token.kind == "-":
                self._operands.append(node("*", MINUS_ONE, self._operands.pop()))
            elif token.kind != "+":
                self._call(token)

    def _call(self, function: Token, commas: int = 0) -> None:
        argument = self._operands.pop()
        if function.text in OF_SEVERAL:
            if not commas:
                raise FormulaError(
                    f"Give {function.text} two or more arguments, as in {function.text}(0, x).",
                    function.at,
                )
            tree = argument
            for _ in range(commas):
                tree = self._built(function, function.text, self._operands.pop(), tree)
        elif function.text in _ROOTS:
            tree = self._built(function, "^", argument, _ROOTS[function.text])
        else:
            tree = self._built(function, function.text, argument)
        if function.tree is not ONE:
            tree = self._built(function, "^", tree, function.tree)
        self._operands.append(tree)

    def _combine(self, sign: Token) -> None:
        right, left = self._operands.pop(), self._operands.pop()
        if sign.kind == "^":
            # An exponent such as 1/3 is kept as an exact fraction: it decides the domain.
            exact = right if right.varies else simplified(right)
            tree = self._built(sign, "^", left, exact if exact.kind == "number" else right)
        elif sign.kind in "+-":
            right = node("*", MINUS_ONE, right) if sign.kind == "-" else right
            tree = self._built(sign, "+", *terms_of(left), right)
        else:
            right = self._built(sign, "^", right, MINUS_ONE) if sign.kind == "/" else right
            tree = self._built(sign, "*", *factors_of(left), right)
        self._operands.append(tree)

    def _built(self, token: Token, kind: str, *args: Node) -> Node:
        tree = node(kind, *args)
        if not tree.varies:
            self.constants.setdefault(tree, token.at)
        return tree
