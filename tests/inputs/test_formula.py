import math

import numpy as np
import pytest

from gdtui.common.errors import InputError
from gdtui.inputs.formula.read import read_formula
from gdtui.text import shown, use_ascii

LETTERS = "abcdfghjklmnopqrstux"
X, Y = 0.7, 1.3
wide_floats = pytest.mark.skipif(
    np.finfo(np.longdouble).max == np.finfo(float).max, reason="no extended precision here"
)


def refusal(text):
    with pytest.raises(InputError) as caught:
        read_formula(text)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10w^2 - 15.9w + 6.5", 10 * X**2 - 15.9 * X + 6.5),
        ("x**2 - 2*x + 3", X**2 - 2 * X + 3),
        ("x.^2 + 2.^y", X**2 + 2**Y),
        ("f(x) = x² − 2x + 3", X**2 - 2 * X + 3),
        ("J(w, b) = 2w + b", 2 * Y + X),
        ("y = 3×x·2 ÷ 4", 1.5 * X),
        ("loss = x", X),
        ("(1-x)^2 + 100(y-x^2)^2", (1 - X) ** 2 + 100 * (Y - X**2) ** 2),
        ("x*cos(0.15*pi*x)", X * math.cos(0.15 * math.pi * X)),
        ("1/2x", X / 2),
        ("½x²", X**2 / 2),
        ("xy", X * Y),
        ("x^2y", X**2 * Y),
        ("x/y/2", X / Y / 2),
        ("x-y-2", X - Y - 2),
        ("-x^2", -(X**2)),
        ("2^-x*y", 2**-X * Y),
        ("2^x^2", 2 ** (X**2)),
        ("x²^3", X**6),
        ("x⁻¹ + eˣ", 1 / X + math.exp(X)),
        ("e^-x", math.exp(-X)),
        ("e^-x^2", math.exp(-(X**2))),
        ("xe^x y", X * math.exp(X) * Y),
        ("1e-3x", X / 1000),
        ("2e + x", 2 * math.e + X),
        ("2e-x", 2 * math.e - X),
        ("2pix + π", 2 * math.pi * X + math.pi),
        ("sin x + 1", math.sin(X) + 1),
        ("sin 2x cos x", math.sin(2 * X) * math.cos(X)),
        ("xsinx", X * math.sin(X)),
        ("sin x^2", math.sin(X**2)),
        ("sin(x)^2", math.sin(X) ** 2),
        ("sin^2(x) - cos²y", math.sin(X) ** 2 - math.cos(Y) ** 2),
        ("log x (1 - x)", math.log(X) * (1 - X)),
        ("log(x) + LN(y)", math.log(X * Y)),
        ("log10(x) + log_2(y)", math.log10(X) + math.log2(Y)),
        ("|x - y|", Y - X),
        ("2|x - 1||y - 2|", 2 * 0.3 * 0.7),
        ("||x - 1| - y|", 1),
        ("√x + √(y + 1)", math.sqrt(X) + math.sqrt(Y + 1)),
        ("√2x", math.sqrt(2) * X),
        ("np.exp(x) * math.pi + 2numpy.sqrt(y)", math.exp(X) * math.pi + 2 * math.sqrt(Y)),
        ("[x + 1]{y - 2}", (X + 1) * (Y - 2)),
        ("（ｘ＋１）＾２", (X + 1) ** 2),
        ("x\n+\ty", X + Y),
    ],
)
def test_formulas_mean_what_people_mean(text, expected):
    formula = read_formula(text)
    assert formula.loss([X, Y][: len(formula.names)]) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("w10 + w2 + w + b", ("b", "w", "w2", "w10")),
        ("w_1 + w₁ + w_{1} + w[1] + w1", ("w1",)),
        ("theta1 + θ1 + theta0", ("theta0", "theta1")),
        ("gamma + beta + α + x", ("x", "α", "beta", "gamma")),
        ("ax^2 + bxy", ("a", "b", "x", "y")),
        ("x - x + 0y + z^0", ("x", "y", "z")),
    ],
)
def test_parameters_are_in_natural_order_and_none_is_dropped(text, names):
    assert read_formula(text).names == names


@pytest.mark.parametrize(
    ("text", "written", "derivatives"),
    [
        ("10*w**2 - 15.9*w + 6.50", "10w² − 15.9w + 6.5", ["20w − 15.9"]),
        ("x^4/4 - x^2 + 2x", "x⁴/4 − x² + 2x", ["x³ − 2x + 2"]),
        (
            "(1-x)^2 + 100(y-x^2)^2",
            "(1 − x)² + 100(y − x²)²",
            ["−2(1 − x) − 400x(y − x²)", "200(y − x²)"],
        ),
        ("sqrt(1+x^2)", "√(1 + x²)", ["x/√(1 + x²)"]),
        ("x - log x", "x − log(x)", ["1 − 1/x"]),
        ("x/(1+x^2)", "x/(1 + x²)", ["(1 − x²)/(1 + x²)²"]),
        ("0.1x^3", "0.1x³", ["0.3x²"]),
        ("abs(x)", "|x|", ["sign(x)"]),
        ("x^(1/3)", "x^(1/3)", ["1/(3x^(2/3))"]),
    ],
)
def test_formula_and_slopes_are_written_as_by_hand(text, written, derivatives):
    formula = read_formula(text)
    assert (formula.text, list(formula.derivatives)) == (written, derivatives)


@pytest.mark.parametrize(
    "text", ["x", "(x-1)(x+2)", "(x+1)^3 - x^3", "|x-3|^2", "sin(1)x²/π + xy", "(a+b+c-1)^2/3"]
)
def test_quadratics_are_recognised_in_any_form(text):
    assert read_formula(text).quadratic


@pytest.mark.parametrize(
    "text", ["x^3", "x^2 y", "|x|", "x^3/x", "sqrt(x)^4", "x^2 + 0log(x)", "x^2 + 1e-30x^3", "2^x"]
)
def test_other_formulas_are_not_quadratic(text):
    assert not read_formula(text).quadratic


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("log(x)", -1),
        ("log(x)", 0),
        ("1/x", 0),
        ("x/x", 0),
        ("1/(1/x)", 0),
        ("x^-pi", 0),
        ("sqrt(x)^2", -1),
        ("exp(log(x))", -1),
        ("x^1.5", -1),
        ("log(x)^0", -1),
        ("1^log(x)", -1),
        ("x + 0sqrt(x)", -1),
    ],
)
@pytest.mark.filterwarnings("error")
def test_everything_is_undefined_outside_the_domain_as_typed(text, x):
    formula = read_formula(text)
    assert np.isnan([formula.loss([x]), *formula.gradient([x]), *formula.hessian([x])[0]]).all()
    assert np.isnan(formula.losses([[x], [2]])).tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("x^(1/3)", -8, (-2, 1 / 12, 1 / 144)),
        ("x^(2/3)", -8, (4, -1 / 3, -1 / 72)),
        ("|x|", 0, (0, 0, 0)),
        ("|x|^2", 0, (0, 0, 2)),
        ("sqrt(x^2)", -3, (3, -1, 0)),
        ("sqrt(1 + x^2)", 1e10, (1e10, 1, 1e-30)),
        ("tanh(x)", 30, (1, 4 * math.exp(-60), -8 * math.exp(-60))),
        ("(x - 1e8)^2", 1e8 + 1, (1, 2, 2)),
        pytest.param("log(1 + exp(x))", 800, (800, 1, 0), marks=wide_floats),
        pytest.param("1/(1 + e^-x)", -800, (0, 0, 0), marks=wide_floats),
        pytest.param("x^4 - x^2", 1e200, (math.inf,) * 3, marks=wide_floats),
    ],
)
@pytest.mark.filterwarnings("error")
def test_awkward_points(text, x, expected):
    formula = read_formula(text)
    found = formula.loss([x]), formula.gradient([x])[0], formula.hessian([x])[0, 0]
    assert found == pytest.approx(expected, rel=1e-13, abs=0)
    assert formula.losses([[x]])[0] == pytest.approx(expected[0], rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("text", "fault", "advice"),
    [
        ("1 + sine(x)", "sine", "'sin'"),
        ("sqr(x)", "sqr", "'sqrt'"),
        ("gauss(x)", "gauss", "There are: sin"),
        ("asinh(x)", "asinh", "no function"),
        ("log1p(x)", "log1p", "no function"),
        ("2 * (x + 1", "(", "never closed"),
        ("x + 1)", ")", "closes nothing"),
        ("(x + 1]", "]", "')'"),
        ("x + * 2", "*", "number or a variable"),
        ("x^", "^", "stops short"),
        ("2 + sin", "s", "sin(x)"),
        ("loss^2", "loss", "one letter"),
        ("2price", "price", "one letter"),
        ("cost + 1", "cost", "one letter"),
        ("thetta0", "thetta", "'theta'"),
        ("1,5x", ",", "point"),
        ("(x+1)2", "2", "* or ^"),
        ("x^2 = 4", "=", "one expression"),
        ("sin(x) = x", "=", "one expression"),
        ("y = x + y", "=", "both sides"),
        ("e^-2x", "x", "brackets"),
        ("log10x", "10", "log10(x) or log(10x)"),
        ("sin^-1(x)", "^", "asin"),
        ("x/0", "/", "no real value"),
        ("x + sqrt(-1)", "s", "no real value"),
        ("x + 1e999999999", "1e999999999", "out of range"),
        ("θ² + αθ + 面", "面", "does not belong"),
        ("__import__('os')", "_", "does not belong"),
        ("x+" * 200 + "?" + "+x" * 200, "?", "does not belong"),
    ],
)
def test_a_typo_is_pointed_at(text, fault, advice):
    message, line, carets = refusal(text).split("\n")
    assert advice in message
    assert line[carets.index("^") :].startswith(fault)
    assert len(line) < 80


def test_the_caret_stays_under_the_fault_in_ascii():
    use_ascii(True)
    _, line, carets = shown(refusal("θ² + α·sqr(β)")).split("\n")
    assert line[carets.index("^") : len(carets)] == "sqr"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("f(x) =", "empty"),
        ("2 + pi", "no variable"),
        ("x" + "+1" * 500, "1,000"),
        ("+".join(f"w{i}" for i in range(21)), "limit is 20"),
        ("x + 9^9^9^9", "too large"),
        ("x^9^9^9^9", "too large"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "sin(" * 199 + "x" + ")" * 199,
        "(" * 499 + "x" + ")" * 499,
        "√" * 999 + "x",
        "-" * 999 + "x",
        "|" * 499 + "x" + "|" * 499,
        "x^" * 499 + "x",
        "1/(x+" * 166 + "x" + ")" * 166,
        "(" * 240 + "x" + ")^2" * 240,
        "(" * 160 + "x" + "²-1)²" * 160,
        "*".join(LETTERS),
        "sin(" * 100 + "*".join(LETTERS) + ")" * 100,
        "".join(f"({LETTERS[i % 20]}+.{i})" for i in range(130)),
        "(x-.5)^99999",
    ],
    ids=lambda text: text[:12],
)
def test_the_largest_formulas_have_the_right_slope(text):
    formula = read_formula(text)
    w, nudge = np.full(len(formula.names), 0.9), np.eye(len(formula.names))[0] * 1e-6
    for function, derivative in [
        (formula.loss, formula.gradient),
        (formula.gradient, formula.hessian),
    ]:
        difference = (function(w + nudge) - function(w - nudge)) / 2e-6
        assert derivative(w)[0] == pytest.approx(difference, rel=1e-4, abs=1e-8)
