"""The contract of every kind of item, and what is particular to each kind."""

import random

import pytest
import sympy

from gdtui.common.errors import InputError
from gdtui.course.items import ITEM_KINDS, ItemState, Situation, read_item
from gdtui.course.lessons.quoted import PageRun
from gdtui.course.progress import ItemRecord
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.setup import Setup

RUN = PageRun(Setup(problem="(w-3)^2").changed({"start": 0, "alpha": 0.02}), SceneBuilder())
ASKED = {"id": "q", "ask": "What?", "why": "BECAUSE", "hints": ["FIRST", "SECOND"]}
CHOICES = [
    {"text": "Apples", "why": "no apples"},
    {"text": "Pears", "why": "yes pears", "right": True},
    {"text": "Plums", "why": "yes plums", "right": True, "id": "plums"},
]
TASK = {"id": "q", "do": "What?", "why": "BECAUSE", "hints": ["FIRST", "SECOND"], "free": ["alpha"]}
TASK |= {"goal": ["distance < 0.01", "step = 1"], "solution": {"alpha": 0.5, "step": 1}}
# For each kind: a block, and a wrong answer if it takes answers.
EXAMPLES = {
    "choice": (ASKED | {"choice": CHOICES}, "#1"),
    "select-all": (ASKED | {"choice": CHOICES, "select_all": True}, "#1 #2"),
    "number": (ASKED | {"answer": 0.12, "reading": "w step=1"}, "7"),
    "vector": (ASKED | {"answer": [9, -6], "reading": ["loss", "slope"]}, "1, 2"),
    "formula": (ASKED | {"formula": "2(w-3)", "of": "(w-3)^2"}, "w"),
    "task": (TASK, None),
    "exercise": ({"name": "step"}, None),
}
EACH_KIND = pytest.mark.parametrize("name", ITEM_KINDS)


def example(name, /, **changes):
    return read_item(ITEM_KINDS[name].kind, EXAMPLES[name][0] | changes, 7, RUN.setup)


def question(**keys):
    return read_item("question", ASKED | keys)


@EACH_KIND
def test_a_kind_reads_its_block_and_refuses_an_unknown_key(name):
    assert (type(example(name)), example(name).line) == (ITEM_KINDS[name], 7)
    example(name).check(RUN)
    with pytest.raises(InputError, match="colour"):
        example(name, colour="red")


@EACH_KIND
@pytest.mark.parametrize("junk", [None, 5, "", [], [[]], {}, {"a": []}, "{{", [{"text": 1}]])
def test_a_bad_value_for_any_key_is_bad_input_or_harmless(name, junk):
    for key in EXAMPLES[name][0]:
        try:
            item = example(name, **{key: junk})
        except InputError:
            continue
        assert item.show(Situation()).prompt and item.solution()


@EACH_KIND
def test_an_answer_is_marked_the_same_when_it_is_read_back(name):
    item, wrong = example(name), EXAMPLES[name][1]
    assert (item.right_answer is None) == (wrong is None)
    for answer, right in [(item.right_answer, True), (wrong, False)] if wrong else ():
        marking = item.judge(answer)
        assert (marking.right, item.judge(marking.stored)) == (right, marking)
        assert item.identify(marking.stored) == marking.stored
        assert "#" not in item.answer_text(marking.stored)
        assert right or marking.reply


@EACH_KIND
@pytest.mark.parametrize("text", ["", " ", "no idea", "((", "1/0 +", "\x1b[2J", "9" * 5000])
def test_an_unreadable_answer_is_not_marked(name, text):
    with pytest.raises(InputError):
        example(name).judge(text)


@EACH_KIND
def test_an_open_card_has_one_way_to_answer_and_keeps_the_solution_back(name):
    item = example(name)
    card = item.show(
        Situation(ItemRecord(hints=1), ItemState(), RUN.setup, RUN.builder.build(RUN.setup))
    )
    assert sum(map(bool, (card.options, card.entry, card.conditions, card.exercise))) == 1
    assert "BECAUSE" not in repr(card) + item.in_print() and "SECOND" not in repr(card)
    assert ("FIRST" in repr(card)) == card.has_hint == item.holds_page


@EACH_KIND
@pytest.mark.parametrize("state", ["solved", "shown"])
def test_a_done_card_takes_nothing_and_gives_the_reason(name, state):
    item = example(name)
    card = item.show(Situation(ItemRecord(state=state)))
    assert (card.state, card.options, card.entry, card.has_hint) == (state, (), "", False)
    assert ("BECAUSE" in repr(card)) == ("BECAUSE" in item.solution()) == bool(item.why)


def test_a_choice_keeps_its_identity_when_its_words_or_place_change():
    item = example("choice")
    assert [item.identify(words) for words in ("Pears", "Plums", "Figs")] == [
        "#2",
        "#plums",
        "Figs",
    ]
    edited = example("choice", choice=[CHOICES[2] | {"text": "Damsons"}, CHOICES[0]])
    assert edited.judge("#plums").right and edited.answer_text("#plums") == "Damsons"


def test_select_all_needs_every_right_choice_and_no_other():
    item, state, codes = example("select-all"), ItemState(), []
    for index in (1, 0, 2, 0):
        assert item.pick(state, index) is None
        marking = item.judge(item.submit(state))
        codes.append(marking.code or marking.right)
    assert codes == ["incomplete", "extra", "extra", True]


@pytest.mark.parametrize(
    ("answer", "forms"),
    [
        (1e6, "10^6|10**6|1,000,000|1 million|1.000.000|1 000 000|1'000'000|10,00,000|1e6|10⁶"),
        (1e6, "one million|a million|1M|1000k|100万|1_000_000|1 x 10^6|1×10⁶|１０＾６|1,000,000.0"),
        (0.8, "1-0.2|1 − 0.2|0,8|about 0.8|w=0.8|w = 0.8|~0.8|≈ 0.8|０．８|0。8|0，8|.8|4/5|80%"),
        (0.8, "0.8.|1 - 0.2 = 0.8|1 - 20*0.01|约0.8|0.8左右|80 percent|٠٫٨|It is about 0,80|0,800"),
        (210, "210 mm|210mm|210 millimetres|210毫米|about 210 mm.|$210"),
        (3.2, "3.2 GB|3,2 GB|3.2GB|20000^2*8/10^9|3.2 gigabytes"),
        (-11.5, "-11.5|−11.5|－１１．５|∂J/∂b = -11.5|-23/2|minus 11.5|-(23/2)|- 11,5"),
        (1234.5, "1,234.5|1.234,5|1 234,5"),
        (49.69, "49.69 g/mm|49.69 g per mm|49.7g"),
        (6, "six|Six|6 digits|2 times 3|2x3|√36"),
        (0.5, "half|a half|½|1/2|50%"),
        (80, "80%|80|step 80|at step 80|after 80 steps"),
        (0.25, "a quarter|one quarter|A quarter|,25|百分之25|25 hundredths"),
        (0.5, "0·5|α: 0.5|w is 0.5|the answer is about 0,5|0.5,"),
        (2 / 3, "two thirds|2 thirds|⅔"),
        (-1.5, "-1½|负1.5|-1 ½|minus 3/2"),
        (5e5, "half a million|five hundred thousand|half of a million|50万|0.5百万"),
    ],
)
def test_a_number_is_taken_as_people_type_it(answer, forms):
    assert [
        form for form in forms.split("|") if not question(answer=answer).judge(form).right
    ] == []


@pytest.mark.parametrize("names", [["b", "w"], ["∂J/∂b", "∂J/∂w"]])
def test_named_entries_of_a_vector_may_come_in_any_order(names):
    item = question(answer=[0.5, -2], names=names)
    for typed in ("w = -2, b = 0.5", "b=0.5 w=-2", "(w, b) = (-2, 0.5)", "dJ/dw = -2; dJ/db = 0,5"):
        assert item.judge(typed) == item.judge("0.5, -2"), typed
    assert item.judge("g = (0.5, -2)").right and item.judge("w: -2, b: 0.5").right
    assert item.judge("w = 0.5, b = -2").code == "order"


@pytest.mark.parametrize(
    ("of", "typed"), [("sqrt(w)", "1/2sqrt(w)"), ("sqrt(w)", "1/2√w"), ("ln(w)/2", "1/2w")]
)
def test_a_divisor_that_could_end_in_two_places_is_asked_again(of, typed):
    with pytest.raises(InputError):
        question(of=of).judge(typed)
    assert question(of="w^2/4").judge("1/2w").right
    assert not question(of=of).judge("1/3w").right


@pytest.mark.parametrize("answer", [[0.2, 0.1, 0.7], [20, 10, 70]])
def test_the_entries_of_a_vector_may_be_percentages(answer):
    item = question(answer=answer)
    assert item.judge("20%, 10%, 70%").right
    assert item.judge("10%, 20%, 70%").code == "order"


def test_a_misspelled_answer_key_is_named():
    with pytest.raises(InputError, match="mean 'answer'"):
        question(anwser=3)


def test_a_scale_may_stand_before_the_unit_or_be_the_unit():
    assert question(answer=12000, unit="米").judge("１．２万米").right
    assert question(answer=12000, unit="steps").judge("12 thousand steps").right
    assert question(answer=300, unit="K").judge("300 K").right


@pytest.mark.parametrize(
    "typed",
    [
        *("1,250", "1 1/2", "1 or 2", "1, 2", "1.2.3", "2w", "3 B", "1,25,0", "1 x 10-3"),
        *("1万2千", "1万2", "3 million 500 thousand", "two hundred fifty", "1/2 million"),
        *("2 hundred and fifteen", "3 sevenths", "1万五", "2 cubed", "1:2", "1 : 2"),
    ],
)
def test_what_could_be_read_in_two_ways_is_asked_again(typed):
    with pytest.raises(InputError):
        question(answer=1250).judge(typed)


def test_another_unit_is_asked_again_and_is_not_marked():
    item = question(answer=3.2, unit=["GB", "gigabytes"])
    assert all(item.judge(typed).right for typed in ("3.2", "3.2gb", "3.2 gigabyte"))
    for typed in ("3200 MB", "3.2 MB"):
        with pytest.raises(InputError, match="in GB"):
            item.judge(typed)
    assert question(answer=300, unit="K").judge("300 K").right


def test_a_wrong_number_gets_its_own_reply():
    item = question(answer=0.8, wrong=[{"value": 0.2, "why": "COVERED"}])
    assert [item.judge(t).code for t in ("1/5", "-0.8", "2", "0")] == [
        "foreseen",
        "sign",
        "high",
        "low",
    ]
    assert "COVERED" in item.judge("0,2").reply


def test_a_tolerance_may_be_a_share_and_must_not_take_zero_or_a_slip():
    item = question(answer=0.000112, within="2%")
    item.check(RUN)
    assert [item.judge(t).right for t in ("0.000114", "0.000115", "0.001")] == [True, False, False]
    assert not question(answer=1e-20).judge("0").right
    for keys in (
        {"answer": 0.000112, "within": 0.02},
        {"answer": [5, 0.01], "within": 0.02},
        {"answer": 10, "within": "10%", "wrong": [{"value": 10.5, "why": "No."}]},
    ):
        with pytest.raises(InputError, match="would be taken"):
            question(**keys).check(RUN)


@pytest.mark.parametrize(
    "typed",
    [
        *("1.5, -2", "(1.5, -2)", "[1.5 -2]", "1.5,-2", "1,5; -2", "1,5, -2", "（１．５，－２）"),
        *("b = 1.5, w = -2", "∇J = (3/2, -2)", "[1.5, -2]^T", "(1 + 0.5, 1 - 3)", "1.5 and -2"),
        *("np.array([1.5, -2.])", "about (1.5, −2)", "(3)/2, -(2)", "(1.5, -2)ᵀ"),
    ],
)
def test_a_vector_is_taken_as_people_type_it(typed):
    assert question(answer=[1.5, -2]).judge(typed).right


def test_a_wrong_vector_says_what_is_wrong():
    item = question(answer=[1.5, -2], names=["b", "w"])
    typed = ("-1.5, 2", "-2, 1.5", "1.5, 7", "0, 0")
    assert [item.judge(each).code for each in typed] == ["sign", "order", "some", "all"]
    for unreadable in ("1.5", "1,5,2", "1, 2, 3", "1,250; 3"):
        with pytest.raises(InputError):
            item.judge(unreadable)


RESIDUAL = {"of": "r^2", "by": "w", "where": {"r": "w x + b - y"}}
LOGISTIC = {"of": "-y ln(p) - (1-y) ln(1-p)", "by": "w", "where": {"z": "wx", "p": "sigmoid(z)"}}


@pytest.mark.parametrize(
    ("keys", "forms"),
    [
        (
            RESIDUAL,
            "2rx|2(wx+b-y)x|dJ/dw = 2*r*x|2*x**2*w+2*x*(b-y)|２ｒｘ|-2x(y-b-w*x)",
        ),
        (
            LOGISTIC,
            "(p-y)x|x(σ(z) - y)|x/(1+exp(-wx)) - xy|-y(1-p)x + (1-y)px|(p-y)/(p(1-p))*p(1-p)x",
        ),
        ({"of": "tanh(z)"}, "1 - tanh(z)^2|1/cosh(z)^2|1 − tanh²z"),
        ({"of": "ln(x)"}, "1/x|x^-1|x/x^2|1/|x|".replace("|x|", "abs(x)")),
        ({"of": "x^2/6"}, "x/3|0.333x|0.3333x"),
        ({"of": "theta1^2/4"}, "θ1/2|0,5 theta_1"),
        ({"of": "w + y", "by": "w"}, "1|1.0|sin(w)^2 + cos(w)^2"),
        ({"formula": 0}, "0|1-1"),
        ({"of": "sqrt(x - 20)"}, "1/(2√(x-20))"),
    ],
)
def test_every_equivalent_formula_is_right(keys, forms):
    assert [form for form in forms.split("|") if not question(**keys).judge(form).right] == []


@pytest.mark.parametrize(
    ("keys", "typed", "code"),
    [
        (RESIDUAL, "2r", "inner-missing"),
        (RESIDUAL, "2rw", "other-variable"),
        (RESIDUAL, "r^2", "unchanged"),
        (RESIDUAL, "-2rx", "sign"),
        (RESIDUAL, "rx", "power-factor"),
        (RESIDUAL, "2r^2 x", "power-kept"),
        (RESIDUAL, "x", "outer-missing"),
        (RESIDUAL, "7rx", "constant-factor"),
        (RESIDUAL | {"wrong": [{"formula": "2r", "why": "Mine."}]}, "2(wx+b-y)", "foreseen"),
        ({"of": "(3-w)^2"}, "2(3-w)", "inner-missing"),
        ({"of": "(2w-1)^2 + (3w-4)^2"}, "2(2w-1) + 2(3w-4)", "inner-missing"),
        ({"of": "exp(3w)"}, "exp(3w)", "inner-missing"),
        ({"of": "sin(2w)"}, "2sin(2w)", "outer-kept"),
        ({"of": "w^2 sin(w)"}, "2w cos(w)", "product-rule"),
        ({"of": "w^2 sin(w)"}, "2w sin(w)", "product-rule"),
        ({"of": "w^2 + 5"}, "2w + 5", "constant-kept"),
        ({"of": "w^3 - 4w"}, "3w^2", "term-missing"),
        ({"of": "w^3 - 4w"}, "3w^2 + 4", "term-sign"),
        ({"formula": "2 r x"}, "2r", "factor-missing"),
        ({"formula": "x"}, "sqrt(x^2)", "other"),
        ({"formula": "200x"}, "201x", "constant-factor"),
        ({"formula": "relu(x)"}, "x", "other"),
        ({"formula": "x"}, "ln(-1-x^2)", "other"),
    ],
)
def test_a_slip_in_a_formula_is_named(keys, typed, code):
    marking = question(**keys).judge(typed)
    assert (marking.right, marking.code) == (False, code)


def test_a_formula_in_other_variables_is_not_marked():
    with pytest.raises(InputError, match="'q'"):
        question(**RESIDUAL).judge("2 q x")


def test_check_tests_a_formula_against_the_derivative():
    with pytest.raises(InputError, match="The derivative is"):
        question(formula="2r", **RESIDUAL).check(RUN)
    with pytest.raises(InputError, match="taken as right"):
        question(wrong=[{"formula": "2xr", "why": "No."}], **RESIDUAL).check(RUN)
    with pytest.raises(InputError, match="'by'"):
        question(of="w x")


def test_formulas_are_marked_as_sympy_would():
    chance, w = random.Random(1), sympy.Symbol("w")
    outers = [sympy.sin, sympy.exp, sympy.tanh, lambda u: u**3, lambda u: sympy.log(1 + u**2)]
    for _ in range(25):
        first, second = (chance.choice(outers)(chance.randint(2, 3) * w - 1) for _ in "12")
        function = chance.choice([first * second, first + 2 * second, first / (2 + second**2)])
        item, slope = question(of=str(function)), function.diff(w)
        for form in (slope, sympy.together(slope), sympy.expand_mul(slope)):
            assert len(str(form)) > 300 or item.judge(str(form)).right, (function, form)
        assert len(str(slope)) > 280 or not item.judge(f"{slope} + w/1000").right


def card_at(item, record=None, **changes):
    scene = RUN.builder.build(RUN.setup.changed(changes))
    return item.show(Situation(record or ItemRecord(), ItemState(), RUN.setup, scene))


def test_a_task_shows_which_condition_is_open_and_its_present_value():
    card = card_at(example("task"), alpha=0.25, step=1)
    assert [(goal.now, goal.met) for goal in card.conditions] == [("1.5", False), ("", True)]


def test_a_value_just_short_of_its_target_does_not_read_as_the_target():
    card = card_at(example("task", goal=["loss < 9"]), start=-0.0001)
    assert (card.conditions[0].now, card.conditions[0].met) == ("9.001", False)


def test_a_condition_never_gives_the_solution_or_a_hidden_readout_away():
    item = example("task", goal=["alpha ~ 0.075", "method = newton", "w = 7", "loss < 1"])
    card = card_at(item, hide=["loss"])
    assert not any(secret in repr(card) for secret in ("0.075", "newton", "7"))
    assert card.conditions[-1].now == ""
    told = example(
        "task", do="Use α = 0.075.", goal=["alpha ~ 0.075", {"test": "loss≤1", "text": "损失"}]
    )
    assert [goal.text for goal in card_at(told).conditions] == ["α near 0.075", "损失"]


def test_a_tick_beside_a_run_that_fails_the_task_says_so():
    def tones(**changes):
        return [
            n.tone for n in card_at(example("task"), ItemRecord(state="solved"), **changes).notes
        ]

    assert tones(alpha=0.5, step=1) == ["right"]
    assert tones(alpha=2, step="end") == ["right", "warning"]


@pytest.mark.parametrize(
    ("page", "keys", "presses"),
    [
        ({"step": 1, "alpha": 0.3}, {}, r"2 presses of '\+'"),
        ({"alpha": 0.6}, {"goal": ["outcome = converged", "step <= 1"]}, "'-' and then 'e'"),
        (
            {"step": 1},
            {"free": ["method"], "solution": {"method": "newton", "alpha": 1}},
            "1 press of 'm'",
        ),
        (
            {"method": "momentum", "step": 1},
            {"goal": ["settings.beta < 0.75"], "free": ["beta"], "solution": {"beta": 0.5}},
            r"3 presses of '\('",
        ),
        ({}, {"goal": ["step >= 40"], "solution": {"step": 40}}, "1 press of 'e'"),
    ],
)
def test_check_flags_a_task_that_blind_presses_pass(page, keys, presses):
    with pytest.raises(InputError, match=presses):
        example("task", **keys).check(PageRun(RUN.setup.changed(page), RUN.builder))


def test_a_point_that_may_be_a_thousands_mark_is_asked_about():
    with pytest.raises(InputError):
        question(answer=2352).judge("2.352")
    assert question(answer=2.352).judge("2.352").right
    assert not question(answer=2352).judge("2.35").right
