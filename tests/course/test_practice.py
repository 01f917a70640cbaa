"""Drills against answers that are worked out without the engine, and what comes up when."""

import io
import math
import re
from collections import Counter
from random import Random

import numpy as np
import pytest
import sympy
from commands import gdtui
from sympy.parsing import sympy_parser

from gdtui.common.errors import InputError
from gdtui.common.files import ASSETS
from gdtui.course.lessons.library import open_course
from gdtui.course.practice.drills import TOPICS
from gdtui.course.practice.schedule import GAP, kinds_named, lesson_of, next_kind
from gdtui.course.practice.session import Practice, draw_drill
from gdtui.course.practice.standing import standings
from gdtui.course.progress import Progress
from gdtui.plots.picture import Space
from gdtui.settings import METHODS

DRILLS = 20
IMPLICIT = (*sympy_parser.standard_transformations, sympy_parser.implicit_multiplication)


def drills(kind):
    random = Random(kind)
    return [draw_drill(kind, random) for _ in range(DRILLS)]


def by_sympy(text):
    spelled = {"−": "-", "²": "**2 ", "³": "**3 ", "⁴": "**4 ", "·": "*", "√": "sqrt"}
    text = text.translate(str.maketrans(spelled)).replace("xy", "x*y")
    return sympy_parser.parse_expr(text, transformations=IMPLICIT)


def stated_loss(drill):
    """The loss as the learner reads it, and its variables."""
    loss = by_sympy(re.search(r"\$J = ([^$]+)\$", drill.item.prompt)[1])
    return loss, sorted(loss.free_symbols, key=str)


def textbook_step(method, n, w, g, hessian):
    alpha, beta, beta2 = n.get("alpha"), n.get("beta"), n.get("beta2")
    match method:
        case "gd" | "sgd":
            return w - alpha * g
        case "newton" | "lstsq":
            return w - np.linalg.solve(hessian, g)
        case "coordinate":
            return w - [g[0] / hessian[0, 0], 0]
        case "momentum":
            return w - alpha * (beta * n["v"] + g)
        case "nesterov":
            return w - alpha * (g + beta * (beta * n["v"] + g))
        case "adagrad":
            return w - alpha * g / np.sqrt(n["s"] + g**2)
        case "rmsprop":
            return w - alpha * g / np.sqrt(beta2 * n["s"] + (1 - beta2) * g**2)
        case "adam":
            mean = (beta * n["m"] + (1 - beta) * g) / (1 - beta**2)
            return w - alpha * mean / np.sqrt(
                (beta2 * n["s"] + (1 - beta2) * g**2) / (1 - beta2**2)
            )
        case "adamw":
            return textbook_step("adam", n, w, g, hessian) - alpha * n["weight_decay"] * w
        case "cg":
            return w - alpha * (g + max(g @ (g - n["p"]) / (n["p"] @ n["p"]), 0) * n["d"])
        case "bfgs":
            return w - g * (w - n["w0"]) / (g - n["g0"])


@pytest.mark.parametrize("method", METHODS)
def test_one_step_of_every_method(method):
    for drill in drills(f"step/{method}"):
        loss, names = stated_loss(drill)
        w = np.array(drill.facts["w"])
        at = dict(zip(names, w, strict=True))
        g = np.array([loss.diff(name).subs(at) for name in names], float)
        hessian = np.array(sympy.hessian(loss, names).subs(at), float)
        wanted = textbook_step(method, drill.facts, w, g, hessian)
        wanted = np.atleast_1d(wanted)
        assert np.allclose(drill.item.answer, wanted, 1e-5, 1e-5), drill.item.prompt
        assert drill.item.judge(", ".join(f"{value:.2f}" for value in wanted)).right
        for wrong in (w, 2 * w - wanted):
            assert not drill.item.judge(", ".join(f"{value:.4f}" for value in wrong)).right


@pytest.mark.parametrize(
    ("kind", "loss"),
    [
        ("mse", "(p + q*x - y)**2"),
        ("mae", "Abs(p + q*x - y)"),
        ("huber", "Piecewise(((p+q*x-y)**2/2, Abs(p+q*x-y) <= 1), (Abs(p+q*x-y) - 1/2, True))"),
        ("logistic", "log(1 + exp(p + q*x)) - y*(p + q*x)"),
        ("poisson", "exp(p + q*x) - y*(p + q*x)"),
        ("formula", "(p*x**2 + q*x - y)**2"),
    ],
)
def test_one_step_on_one_row(kind, loss):
    names = sympy.symbols("p q x y", real=True)
    loss = sympy.sympify(loss, {str(name): name for name in names})
    for drill in drills(f"row/{kind}"):
        n = drill.facts
        at = dict(zip(names, [*n["start"], n["x"], n["y"]], strict=True))
        g = np.array([loss.diff(name).subs(at) for name in names[:2]], float)
        assert np.allclose(drill.item.answer, n["start"] - n["alpha"] * g, 1e-5, 1e-5)


@pytest.mark.parametrize("kind", kinds_named("rate"))
def test_the_largest_stable_rate(kind):
    for drill in drills(kind):
        curvatures = np.linalg.eigvalsh(np.array(sympy.hessian(*stated_loss(drill)), float))
        assert curvatures[0] > 0 and math.isclose(drill.item.answer, 2 / curvatures[-1])


@pytest.mark.parametrize("kind", kinds_named("derivative"))
def test_derivatives(kind):
    for drill in drills(kind):
        slope = stated_loss(drill)[0].diff(sympy.Symbol(drill.facts["by"]))
        assert drill.item.judge(str(slope)).right, drill.item.prompt
        assert not drill.item.judge(str(2 * slope)).right


@pytest.mark.parametrize("kind", kinds_named("shapes"))
def test_shapes(kind):
    shapes = {"X w": "m1", "Xᵀ r": "n1", "Xᵀ X": "nn", "rᵀ r": "11", "Xᵀ X w": "n1", "X Wᵀ": "mk"}
    shapes |= {"Eᵀ X": "kn", "H V": "mk", "Hᵀ E": "hk", "E Vᵀ": "mh", "Xᵀ E Vᵀ": "nh"}
    for drill in drills(kind):
        rows, columns = (drill.facts[size] for size in shapes[drill.facts["product"]])
        assert drill.item.judge(f"{rows}x{columns}").right
        assert drill.item.judge(f"({columns}, {rows})").right == (rows == columns)


def named_by_eye(losses, lowest):
    """The one description among the choices that fits the curve."""
    above, changes = (losses - lowest) / (losses[0] - lowest), np.diff(losses)
    falls = (changes <= 1e-12).all()
    fits = {
        "too-high": (changes > 0).all(),
        "too-low": falls and above[-1] > 0.5 and changes[-1] / changes[0] > 0.5,
        "healthy": falls and above[-1] < 0.001,
        "valley": falls and above[-1] > 0.08 and changes[-1] / changes[0] < 0.01,
        "noise": 0.25 < np.mean(changes > 0) < 0.75 and np.ptp(above[50:]) > 0.02,
    }
    [name] = [name for name, fit in fits.items() if fit]
    return name


@pytest.mark.parametrize("kind", kinds_named("curves"))
def test_each_curve_fits_exactly_one_choice(kind):
    for drill in drills(kind):
        assert drill.item.right_answer == f"#{named_by_eye(**drill.facts)}"


def plain_descent(drill, alpha, scale=False, tol=None):
    settings = drill.facts["setup"].settings
    if settings.x:
        table = np.genfromtxt(next((ASSETS / "data").glob("*mpg*")), delimiter=",", names=True)
        x, y, w = table[settings.x[0]], table["mpg"], np.zeros(2)
        design = np.c_[np.ones(len(x)), (x - x.mean()) / x.std() if scale else x]
    else:
        loss, [name] = stated_loss(drill)
        root = math.sqrt(loss.diff(name, 2) / 2)
        design, w = np.array([[root]]), np.array(settings.start)
        y = root * float(sympy.solve(loss.diff(name))[0])
    losses = [np.mean((design @ w - y) ** 2)]
    while len(losses) <= settings.steps and losses[-1] < 1e100:
        w = w - alpha * 2 * design.T @ (design @ w - y) / len(design)
        losses.append(np.mean((design @ w - y) ** 2))
        if settings.stop == "loss" and abs(losses[-1] - losses[-2]) < (tol or settings.tol):
            break
    return losses[-1]


@pytest.mark.parametrize("kind", kinds_named("mend"))
def test_a_repair_is_right_exactly_when_a_plain_loop_reaches_the_target(kind):
    random = Random(0)
    for drill in drills(kind):
        item, alpha = drill.item, drill.facts["setup"].settings.alpha
        assert not item.judge(str(alpha)).right and item.judge(item.right_answer).right
        tried = {"alpha": float(f"{10 ** random.uniform(-3, 0):.2g}")}
        tried |= {name: {"scale": True, "tol": 1e-4}[name] for name in item.free[1:]}
        typed = " ".join(f"{name}={value}" for name, value in tried.items())
        assert item.judge(typed).right == (plain_descent(drill, **tried) < drill.facts["target"])


def test_settings_are_taken_as_people_type_them():
    item = draw_drill("mend/unscaled", Random(0)).item
    for typed in (
        "--scale --alpha 0.3",
        "α = 0,3, scaling on",
        "0.3 and scale",
        "scale=true; lr=1/4",
    ):
        assert item.judge(typed).right
    for typed in ("steps=9999", "alpha=-1", "tol=1", "scale=maybe", "help"):
        with pytest.raises(InputError):
            item.judge(typed)


@pytest.mark.parametrize("kind", kinds_named(None))
def test_every_kind_is_fresh_draws_its_picture_and_takes_its_own_answer(kind):
    random = Random(1)
    made = [draw_drill(kind, random) for _ in range(4)]
    assert len({drill.item.prompt for drill in made}) >= 3
    item, picture = made[0].item, made[0].picture
    assert item.judge(item.right_answer).right and item.hints
    for done in (False, True):
        assert len(picture(Space(40, 10), "", done).lines) == 10


def answer(practice, right):
    practice.give(practice.drill.item.right_answer) if right else practice.reveal()
    practice.next()


def test_a_missed_kind_returns_later_until_it_is_right_twice_even_in_another_sitting():
    course = open_course()
    practice = Practice(kinds_named("rate"), course.progress(None), Random(0))
    missed = practice.kind
    answer(practice, False)
    for _ in range(GAP + 1):
        answer(practice, True)
    assert practice.asked[: GAP + 2].count(missed) == 2 and practice.asked[GAP + 1] == missed
    assert [tuple(each[2:]) for each in standings(practice.progress.practice)] == [(3, 4, 1)]
    later = Practice(kinds_named(None), course.progress(None), Random(1))
    assert later.kind == missed and later.is_review
    answer(later, True)
    assert standings(later.progress.practice)[0].owed == 0


def test_every_kind_is_taught_by_a_shipped_lesson():
    assert set(map(lesson_of, kinds_named(None))) <= set(open_course().ids)


def test_drills_follow_the_lessons_that_were_opened_and_their_mistakes():
    progress, random, kinds = Progress(None), Random(0), kinds_named(None)
    progress.visit("slope", "a")
    progress.visit("newton", "a")
    for item in "ab":
        progress.answer("newton", item, "1", False)
    lessons = Counter(lesson_of(next_kind(kinds, progress, [], random)) for _ in range(600))
    assert lessons["newton"] > lessons["slope"] > 5 * lessons["adaptive"]


def test_an_unreadable_answer_and_a_skip_are_not_results():
    practice = Practice(kinds_named("newton"), Progress(None), Random(0))
    with pytest.raises(InputError):
        practice.give("no idea")
    practice.next()
    for typed in ("1000", "2000", practice.drill.item.right_answer):
        practice.give(typed)
    assert practice.progress.practice == [("step/newton", False)]


def test_in_a_pipe_it_reads_answers_and_stores_the_results(monkeypatch):
    sheet = gdtui("practice", "bowl", "--worksheet", 2, "--seed", 3).out
    first = re.search(r"Answers\s+1\. (\S+)\. ", sheet)[1]
    typed = f"what\nh\n{first}\n-5\n\nq\n1\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
    status, out, _ = gdtui("practice", "bowl", "--seed", 3)
    assert status == 0 and "Drill 4" in out and "Drill 5" not in out
    assert open_course().progress(None).practice == [("rate/bowl", True), ("rate/bowl", False)]
    assert TOPICS.title("rate") in gdtui("report").out


def test_an_unknown_topic_names_the_topics():
    status, _, err = gdtui("practice", "derivatives")
    assert status == 2 and "'derivative'" in err and all(topic in err for topic in TOPICS)
