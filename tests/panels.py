"""Opens the lab and reads its pictures, with no screen."""

from gdtui.lab.lab import Lab
from gdtui.lab.setup import Setup
from gdtui.plots.picture import Space
from gdtui.text.lines import plain

SPACE = Space(76, 17)


def lab_on(problem, **values):
    lab = Lab()
    lab.open(Setup(problem=problem).changed(values))
    assert lab.scene, lab.failure
    return lab


def picture_of(scene, space=SPACE):
    return scene.viewer.picture(scene).draw(scene, space)


def history_of(scene, space=SPACE):
    return scene.viewer.history(scene).draw(scene, space)


def cells(picture):
    """The character and the style at each column and row."""
    return {
        (column, row): cell
        for row, line in enumerate(picture.lines)
        for column, cell in enumerate((glyph, style) for text, style in line for glyph in text)
    }


def places(picture, glyphs, style=""):
    """Where these characters stand, in the units of the axes."""
    found = (at for at, cell in cells(picture).items() if cell[0] in glyphs and style in cell[1])
    return [picture.locate(*at) for at in found]


def text_of(picture):
    return "\n".join(map(plain, picture.framed()))
