"""The keys that a learner who knows the answers would press."""

from gdtui.settings import DEFINITIONS, spelled

TYPED = {"alpha": "a", "decay": "d", "start": "w", "predict": "y", "problem": "o"}
IN_THE_MENU = [*(name for name in DEFINITIONS if name not in ("method", "x", "y")), "rates", "race"]


def keys_for(learner):
    """Yields groups of keys for the open item, looking at the learner's lab as it goes."""
    item = learner.study.active
    card = learner.study.card
    if card.options:
        right = [str(number) for number, choice in enumerate(item.choices, 1) if choice.right]
        yield "".join(right) + "<enter>" if card.many else right[0]
    elif card.entry:
        yield f"<enter>{item.right_answer}<enter>"
    elif card.exercise:
        yield from ("g", "<escape>")
    else:
        yield "R"
        for name in sorted(item.solved_by, key=lambda name: (name != "method", name == "step")):
            yield from _setting(learner, name, item.solved_by[name])


def _setting(learner, name, value):
    lab = learner.lab
    text = spelled(tuple(value) if isinstance(value, list) else value)
    if name in TYPED:
        yield f"{TYPED[name]}{text}<enter>"
    elif name in IN_THE_MENU:
        yield f":setting {name}<enter>{text}<enter>"
    elif name == "method":
        yield f":method {value}<enter>"
    elif name == "view":
        yield f":view {value}<enter>"
    elif name == "gradient":
        yield f"G<ctrl+u>{';'.join(value)}<enter>"
    elif name == "guesses":
        made = lab.setup.guesses or lab.scene.run.point
        yield from (f"w{guess}<enter>" for guess in value if guess not in made)
    elif name == "angle":
        turn, size = (value - lab.setup.angle) % 360, lab.setup.angle_step
        yield "n" * int(turn // size) + "-n" * bool(turn % size)
    elif name in ("x", "y"):
        yield _columns(lab, value if isinstance(value, list) else [value], name)
    else:
        assert name == "step"
        yield from ["e"] if value == "end" else ["r", *"n" * value]


def _columns(lab, wanted, role):
    data, keys = lab.scene.problem.data, "C"
    for column in lab.scene.loaded.columns:
        now = (
            "y"
            if column == data.target_name
            else "x"
            if column in lab.scene.loaded.features
            else "-"
        )
        goal = role if column in wanted else "-" if now == role else now
        keys += ("y" if goal == "y" else " " * ((goal == "x") != (now == "x"))) + "j"
    return keys + "<enter>"
