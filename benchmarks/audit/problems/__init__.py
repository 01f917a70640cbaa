"""The families of problems. Each draws a problem, and the flags to run it with."""

from benchmarks.audit.problems import (
    flags,
    functions,
    held_out,
    other_losses,
    shapes,
    tables,
    typed_models,
    wells,
)


def _named(shapes):
    return lambda random, path: functions.draw(random, shapes)


FAMILIES = {
    "standard": (_named(shapes.STANDARD), flags.for_a_formula),
    "corners": (_named(shapes.CORNERS), flags.for_a_formula),
    "saddles": (_named(shapes.SADDLES), flags.for_a_formula),
    "runaways": (_named(shapes.RUNAWAYS), flags.for_a_formula),
    "wells": (lambda random, path: wells.draw(random), flags.for_a_formula),
    "tables": (tables.draw, flags.for_a_table),
    "separable": (tables.draw_separable, flags.for_a_table),
    "losses": (other_losses.draw, flags.for_a_table),
    "models": (typed_models.draw, flags.for_a_table),
    "networks": (held_out.draw, flags.for_a_network),
    "polynomials": (held_out.draw, flags.for_a_polynomial),
}
# Seeds take their families from this list in turn.
MIXTURE = (
    *("standard", "corners", "saddles", "tables", "wells"),
    *("standard", "runaways", "networks", "tables", "corners"),
    *("standard", "saddles", "separable", "wells", "runaways"),
    *("standard", "polynomials", "standard", "losses", "models"),
)
