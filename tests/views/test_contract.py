"""What every view in the registry must do."""

from functools import cache
from unicodedata import east_asian_width

import pytest
from rich.cells import cell_len
from rich.style import Style

from gdtui.common.errors import InputError
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.lab import Lab
from gdtui.lab.readings import READINGS, reading
from gdtui.lab.setup import VIEWS, Setup
from gdtui.lab.view import Pointer
from gdtui.plots.picture import Space
from gdtui.text.lines import plain
from gdtui.text.palette import BLOCKS, Look
from gdtui.text.safe import avoid_ambiguous, use_ascii

BUILDER = SceneBuilder()
PROBLEMS = [
    ("bowl", {"step": 3, "ghost": {"alpha": 0.001}}),
    ("bowl", {"alpha": 1e6, "step": 200}),
    ("log(x)", {"start": 2, "alpha": 1, "steps": 5, "step": 5}),
    ("two-weights", {"step": 4, "ghost": {"alpha": 0.001}, "show": ["downhill", "gradient"]}),
    ("x^2-y^2", {"start": [1, 1], "alpha": 100, "step": 200}),
    ("sqrt(x)+0y", {"start": [1, 0], "steps": 0}),
    ("line", {"step": 1, "show": ["squares"], "predict": 7, "gap": True}),
    ("penguin-sex", {"step": 3, "steps": 30, "predict": [18, 4000]}),
    ("penguin-species", {"step": 3, "steps": 30, "x": "bill_length_mm", "predict": 40}),
    ("wave", {"degree": 3, "step": 3, "steps": 30, "against": "degree"}),
    ("xor", {"hidden": [3, 2], "step": 3, "steps": 30}),
    ("wave", {"model": "network", "alpha": 1e9, "step": 30, "steps": 30}),
]
SPACES = [
    Space(12, 3),
    Space(41, 8, Look(256, light=True, dots=BLOCKS)),
    Space(76, 17),
    Space(33, 11, Look(16)),
]


@cache
def setups(view):
    made = [Setup(problem).changed({**values, "view": view}) for problem, values in PROBLEMS]
    return [setup for setup in made if VIEWS[view].applies(BUILDER.load(setup).problem)]


@cache
def scenes(view):
    return [
        BUILDER.build(s.changed({"step": 1}) if VIEWS[view].is_slow(s) else s) for s in setups(view)
    ]


def panes(scene):
    return [pane for pane in (scene.viewer.picture(scene), scene.viewer.history(scene)) if pane]


@pytest.fixture(params=VIEWS)
def view(request):
    assert scenes(request.param), "Add a problem that this view applies to."
    return request.param


def test_a_picture_fills_its_space_exactly(view):
    for scene in scenes(view):
        assert scene.view == view and panes(scene)
        for pane in panes(scene):
            for space in SPACES:
                picture = pane.draw(scene, space)
                widths = [cell_len(plain(line)) for line in picture.framed()]
                assert widths == [space.width + 2] * (space.height + 2)
                assert picture.title
                styles = [
                    Style.parse(s) for s in {s for line in picture.lines for _, s in line} if s
                ]
                colours = [colour for s in styles for colour in (s.color, s.bgcolor) if colour]
                assert space.look.colours > 256 or not any(colour.triplet for colour in colours)
                assert space.look.fills or not any(style.bgcolor for style in styles)


@pytest.mark.parametrize(
    ("restrict", "is_allowed"),
    [(use_ascii, str.isascii), (avoid_ambiguous, lambda glyph: east_asian_width(glyph) != "A")],
)
def test_a_picture_has_only_characters_that_the_terminal_can_show(view, restrict, is_allowed):
    restrict(True)
    try:
        for scene in scenes(view):
            for pane in panes(scene):
                rows = [plain(line) for line in pane.draw(scene, Space(50, 12)).framed()]
                assert all(map(is_allowed, set("".join(rows)))), "\n".join(rows)
                assert {len(row) for row in rows} == {52}
    finally:
        restrict(False)


def test_drawing_again_gives_the_same_picture(view):
    scene = scenes(view)[0]
    for pane in panes(scene):
        assert pane.draw(scene, SPACES[2]).framed() == pane.draw(scene, SPACES[2]).framed()


def test_it_has_words_tables_and_readings(view):
    for scene in scenes(view):
        viewer = scene.viewer
        assert viewer.caption(scene) and plain(viewer.status(scene))
        assert all(len({*map(len, table)}) == 1 for table in viewer.tables(scene, 2))
        assert viewer.shows_run or viewer.remark(scene).text
        assert all(plain(line) for line in viewer.working(scene, 40, 5) or [])
        assert viewer.readings.keys() <= READINGS.keys()
        assert all(isinstance(reading(scene, name), float | int) for name in viewer.readings)


def test_each_of_its_keys_and_clicks_changes_what_is_shown(view):
    lab = Lab(BUILDER)
    lab.open(scenes(view)[0].setup)
    for binding in lab.scene.viewer.keys(lab.scene):
        for key in binding.keys if binding.act else ():
            before = lab.setup
            binding.act(lab, key)
            assert lab.scene.setup != before
    for pane in filter(lambda pane: pane.pointer, panes(lab.scene)):
        lab.restore()
        before = lab.setup
        pane.pointer(lab, pane.draw(lab.scene, SPACES[2]), Pointer(50, 6, 2, 1))
        assert lab.scene.setup != before


def test_asking_for_a_view_that_does_not_apply_is_bad_input():
    with pytest.raises(InputError, match="does not apply"):
        BUILDER.build_as_asked(Setup("bowl").changed({"view": "surface"}))


@pytest.mark.parametrize(
    ("problem", "values"),
    [
        ("xor", {"against": "degree", "method": "newton"}),
        ("line", {"method": "lstsq", "l2": 0.1, "holdout": 0.25}),
        ("x^2-y^2", {"method": "lstsq"}),
        ("bowl", {"line_search": "exact"}),
        ("line", {"method": "bfgs", "steps": 0}),
    ],
)
def test_the_view_key_gets_all_the_way_round(problem, values):
    lab = Lab(BUILDER)
    lab.open(Setup(problem).changed({"steps": 20, **values}))
    views, seen = lab.views(comparisons=True), set()
    for _ in views:
        lab.next_view(1, comparisons=True)
        seen.add(lab.scene.view)
    assert seen == set(views)


@pytest.mark.parametrize("name", VIEWS)
def test_a_view_that_can_refuse_a_problem_says_what_it_needs(name):
    view = VIEWS[name]
    problems = (BUILDER.build(Setup(problem)).problem for problem in ("bowl", "line"))
    assert view.needs or all(map(view.applies, problems))
