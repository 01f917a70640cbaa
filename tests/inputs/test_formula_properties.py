"""Random formulas, checked against SymPy."""

import operator
import random

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from gdtui.common.errors import InputError
from gdtui.inputs.formula.code import formula_code
from gdtui.inputs.formula.read import read_formula
from gdtui.text import shown, use_ascii

x, y = sympy.symbols("x y", real=True)
FUNCTIONS = {
    name: getattr(sympy, name)
    for name in ["sin", "cos", "tan", "exp", "log", "ln", "sqrt", "sinh", "cosh", "tanh", "sech"]
} | {
    "asin": sympy.asin,
    "acos": sympy.acos,
    "atan": sympy.atan,
    "abs": lambda u: sympy.sqrt(u**2, evaluate=False),
    "log2": lambda u: sympy.log(u, 2),
    "log10": lambda u: sympy.log(u, 10),
    "sigmoid": lambda u: 1 / (1 + sympy.exp(-u)),
    "softplus": lambda u: sympy.log(1 + sympy.exp(u)),
}
SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
POINT = [0.37, 0.81]


def grown(parts):
    def called(name, part):
        return f"{name}({part[0]})", lambda: FUNCTIONS[name](part[1]())

    def joined(sign, left, right):
        return f"({left[0]}){sign}({right[0]})", lambda: SIGNS[sign](left[1](), right[1]())

    def raised(part, exponent):
        return f"({part[0]})^({exponent})", lambda: part[1]() ** sympy.S(exponent)

    return st.one_of(
        st.builds(called, st.sampled_from(sorted(FUNCTIONS)), parts),
        st.builds(joined, st.sampled_from(sorted(SIGNS)), parts, parts),
        st.builds(raised, parts, st.sampled_from([2, 3, -1, -2, sympy.Rational(3, 2), y])),
        parts.map(lambda part: (f"-({part[0]})", lambda: -part[1]())),
    )


LEAVES = [("x", x), ("y", y), ("2", sympy.S(2)), ("0.3", sympy.Rational(3, 10)), ("e", sympy.E)]
formulas = st.recursive(
    st.sampled_from([(text, lambda tree=tree: tree) for text, tree in LEAVES]), grown, max_leaves=7
)


def value(formula):
    return formula.loss([POINT["xy".index(name)] for name in formula.names])


def close(found, expected):
    return found == pytest.approx(expected, rel=1e-8, abs=1e-9)


def assert_agrees_with_sympy(formula, tree):
    def exact(*by):
        derivative = sympy.diff(tree, *by) if by else tree
        derivative = derivative.replace(sympy.DiracDelta, lambda *_: sympy.S.Zero)
        return complex(derivative.evalf(30, subs={x: POINT[0], y: POINT[1]}))

    assert close(formula.loss(POINT), exact())
    assert close(formula.gradient(POINT).tolist(), [exact(x), exact(y)])
    hessian = [exact(x, x), exact(x, y), exact(y, x), exact(y, y)]
    assert close(formula.hessian(POINT).ravel().tolist(), hessian)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_has_the_right_derivatives(name):
    assert_agrees_with_sympy(read_formula(f"{name}(xy)"), FUNCTIONS[name](x * y))


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("relu(y^2 - x)^2 + relu(x - y)", sympy.Max(0, y**2 - x) ** 2 + sympy.Max(0, x - y)),
        ("max(x^2 y, sin(xy))", sympy.Max(x**2 * y, sympy.sin(x * y))),
        ("min(x^2 y, sin(xy))", sympy.Min(x**2 * y, sympy.sin(x * y))),
        ("x max(0, 1 - xy, -y)^2", x * sympy.Max(0, 1 - x * y, -y) ** 2),
        ("np.minimum(y, max(x^3, -1))y", sympy.Min(y, sympy.Max(x**3, -1)) * y),
    ],
)
def test_functions_with_corners_have_the_right_derivatives(text, tree):
    formula = read_formula(text)
    assert_agrees_with_sympy(formula, tree)
    assert close(read_formula(formula.text).loss(POINT), formula.loss(POINT))


@pytest.mark.parametrize("name", ["sigmoid", "softplus"])
@pytest.mark.parametrize("at", [-20_000, -600, -50, 50, 600, 20_000])
def test_activations_keep_their_precision_far_from_zero(name, at):
    formula, tree = read_formula(f"{name}(x)"), FUNCTIONS[name](x)
    found = [formula.loss([at]), formula.gradient([at])[0], formula.hessian([at])[0, 0]]
    precise = sympy.Float(at, 700)
    expected = [float(sympy.diff(tree, x, order).subs(x, precise)) for order in range(3)]
    assert found == pytest.approx(expected, rel=1e-12, abs=1e-300)


@pytest.mark.parametrize(("text", "slope"), [("relu(x)", 0), ("max(x, -x)", 0), ("min(x, 3x)", 2)])
def test_the_slope_at_a_corner(text, slope):
    assert read_formula(text).gradient([0]).tolist() == [slope]


@pytest.mark.parametrize("text", ["max(x)", "max x", "sin(x, 1)", "1,5x", "max(x,)", "(x, 1)"])
def test_a_wrong_number_of_arguments_is_refused(text):
    with pytest.raises(InputError):
        read_formula(text)


def readable(text):
    """Both variables appear. None if some part is undefined or huge at POINT."""
    try:
        formula = read_formula(f"{text} + xy")
    except InputError as error:
        assert "no real value" in str(error) or "too large" in str(error)
        return None
    sizes = [formula.loss(POINT), *formula.gradient(POINT), *formula.hessian(POINT).ravel()]
    return formula if (np.abs(sizes) < 1e6).all() else None


@given(formulas)
def test_values_and_derivatives_agree_with_sympy(case):
    text, tree = case
    if formula := readable(text):
        assert_agrees_with_sympy(formula, tree() + x * y)


@settings(max_examples=200)
@given(formulas, st.booleans())
def test_what_is_shown_can_be_typed_back_in(case, in_ascii):
    use_ascii(in_ascii)
    if formula := readable(case[0]):
        assert close(value(read_formula(shown(formula.text))), formula.loss(POINT))
        for text, slope in zip(formula.derivatives, formula.gradient(POINT), strict=True):
            assert "…" in text or close(value(read_formula(shown(text) + " + 0x")), slope)


@given(formulas)
def test_many_points_at_once_match_one_at_a_time(case):
    if formula := readable(case[0]):
        points = np.array([POINT, [0, 0], [-1, 2], [3, -0.5]])
        one_by_one = [formula.loss(point) for point in points]
        np.testing.assert_allclose(formula.losses(points), one_by_one, rtol=1e-9, atol=1e-12)


def random_formula(draw, depth):
    if not depth:
        return draw.choice(["x", "y", "x", "y", "2", "0.3", "e", "pi", "0", "1e200"])
    a, b = (random_formula(draw, draw.randrange(depth)) for _ in "ab")
    name = draw.choice([*FUNCTIONS, "relu", "step", "sign", "cbrt"])
    power = draw.choice(["2", "3", "-1", "-2", "1/3", "2/3", "-1/2", "3/2", "0", b])
    joined = [f"({a}){sign}({b})" for sign in SIGNS]
    return draw.choice([*joined, f"-({a})", f"{name}({a})", f"({a})^({power})", f"max({a}, {b})"])


@pytest.mark.parametrize("seed", range(4))
@np.errstate(all="ignore")
def test_the_printed_code_gives_the_same_bits(seed):
    draw, compared = random.Random(seed), 0
    while compared < 100:
        try:
            formula = read_formula(text := f"{random_formula(draw, 6)} - xy")
        except InputError:
            continue
        script = {"np": np}
        exec(formula_code(text, with_hessian=True), script)
        compared += 1
        for size in (0, 1, 1, 3, 800, 1e200):
            point = size * np.array([draw.gauss(), draw.gauss()])
            for name in ("loss", "gradient", "hessian"):
                theirs, ours = script[name](point), getattr(formula, name)(point)
                np.testing.assert_array_equal(theirs, ours, f"{name} of {text}")


BITS = [*"xyeπθ0129.+-*/^()[]|√²⁻⁽⁾₁_=, ", "sin", "log", "sqrt", "**", "1e308", "np.", "pi", "½"]
BITS += ["max(", "relu"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(BITS), max_size=9).map("".join) | st.text(max_size=12))
@pytest.mark.filterwarnings("error")
def test_junk_is_a_formula_or_an_input_error(text):
    try:
        formula = read_formula(text)
    except InputError as error:
        assert str(error)
    else:
        n = len(formula.names)
        assert formula.gradient(np.ones(n)).shape == (n,)
        assert formula.hessian(np.zeros(n)).shape == (n, n)
