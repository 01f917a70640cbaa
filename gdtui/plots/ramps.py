"""Runs of colours for fills, as each kind of terminal can show them."""

from functools import cache
from itertools import product

import numpy as np

from gdtui.engine import Vector
from gdtui.plots.canvas import Codes, code
from gdtui.plots.pens import Pen
from gdtui.text.palette import BLUE, ORANGE, PINK, RATE, TEAL, TRUE_COLOUR, VIOLET, Look

# Each pair is for a dark page and for a light one. A landscape runs from low ground to high.
_LANDSCAPE = (
    "27998a 217585 235f80 264c77 2b3a6b 2d2d5a 272147 1a152b",
    "6fd6bd 86d0d2 9ccbe2 b3cbec c8d0f2 dcdaf6 ece7fa faf7fd",
)
# The nearest of the 256 colours would merge neighbouring bands, so these are picked by eye.
_LANDSCAPE_256 = ((37, 31, 25, 24, 18, 17, 234, 232), (79, 80, 116, 117, 153, 189, 255, 231))
_SOIL = ("1a474e 1b354a 1d2640 1b1a2c", "c9efe6 d4e9f3 e3e8f8 f2f0fb")
_SOIL_256 = (236, 195)
_RELIEF = ("2fd6b0 38bdf8 4f86e8 6a5fd0 7a4fb0", "5fe0c0 6ccdf5 86aef2 a79df0 c9a5ec")
_UNSURE = ("30333a", "ffffff")
_SURE = (
    "1b4678 7a4818 1c5c3c 702a52 45357e 7a2c24",
    "a9cff7 fbd08f a5e3b9 f8b7d8 cdc0f5 f7b3a6",
)
_UNSURE_256 = (237, 231)
_SURE_256 = (
    ((23, 24, 25), (58, 94, 130), (22, 28, 29), (53, 89, 125), (17, 54, 55), (52, 88, 124)),
    (
        (195, 153, 117),
        (230, 223, 222),
        (194, 157, 121),
        (225, 219, 218),
        (189, 183, 147),
        (224, 217, 210),
    ),
)
GREEN, RED = 2, 5  # places among the colours of the classes
_CLASS_STYLES = (BLUE, RATE, TEAL, PINK, VIOLET, ORANGE)
_CLASS_MARKS = ("●o", "▲^", "■#", "◆%", "▼v", "+", "x")
_HOLLOW_MARKS = ("○.", "△'", "□:", "◇,", "▽`", "·.", "·.")

# The 256-colour table past its first sixteen, which themes change.
_CUBE = np.array(
    [*product((0, 95, 135, 175, 215, 255), repeat=3), *((8 + 10 * k,) * 3 for k in range(24))]
)


def _blended(anchors: str, count: int) -> Vector:
    rgb = np.array([list(bytes.fromhex(anchor)) for anchor in anchors.split()], float)
    places = np.linspace(0, len(rgb) - 1, count)
    return np.stack([np.interp(places, np.arange(len(rgb)), part) for part in rgb.T], axis=-1)


def _codes(rgb: Vector, look: Look) -> Codes:
    flat = rgb.reshape(-1, 3).clip(0, 255).round().astype(int)
    if look.colours == TRUE_COLOUR:
        return np.array([code(f"#{bytes(c).hex()}") for c in flat.tolist()]).reshape(rgb.shape[:-1])
    # A half block has its upper colour in front, where `look.style` would swap a palette colour.
    usable = [k for k in range(16, 256) if look.style(f"color({k})") == f"color({k})"]
    errors = flat[:, None] - _CUBE[np.array(usable) - 16]
    # Errors of hue count for more, or dark blues would all turn grey.
    distances = (errors**2).sum(axis=2) + 6 * errors.var(axis=2)
    return _numbered([usable[k] for k in distances.argmin(axis=1)]).reshape(rgb.shape[:-1])


def _numbered(numbers: list[int]) -> Codes:
    return np.array([code(f"color({number})") for number in numbers])


def most_bands(look: Look) -> int:
    return 12 if look.colours == TRUE_COLOUR else len(_LANDSCAPE_256[0])


@cache
def landscape(bands: int, look: Look) -> Codes:
    if look.colours == TRUE_COLOUR:
        return _codes(_blended(_LANDSCAPE[look.light], bands), look)
    picked = _LANDSCAPE_256[look.light]
    return _numbered([picked[round(k)] for k in np.linspace(0, len(picked) - 1, bands)])


@cache
def soil(look: Look) -> Codes:
    """Quieter than a landscape, for the ground under a curve."""
    if look.colours == TRUE_COLOUR:
        return _codes(_blended(_SOIL[look.light], 16), look)
    return _numbered([_SOIL_256[look.light]])


@cache
def relief(look: Look) -> Codes:
    """A row for each height from the lowest, and a column for each light from the darkest."""
    light = np.linspace(0.66 if look.light else 0.27, 1.05 if look.light else 0.84, 12)
    return _codes(_blended(_RELIEF[look.light], 12)[:, None] * light[:, None], look)


@cache
def chances(look: Look) -> Codes:
    """A row for each class's colour, which runs from unsure to sure."""
    if look.colours == TRUE_COLOUR:
        rows = [_blended(f"{_UNSURE[look.light]} {sure}", 8) for sure in _SURE[look.light].split()]
        return _codes(np.array(rows), look)
    return np.array([_numbered([_UNSURE_256[look.light], *sure]) for sure in _SURE_256[look.light]])


def class_pen(index: int, hollow: bool = False) -> Pen:
    """Colours and marks repeat at different rates, so 42 classes all differ."""
    marks = _HOLLOW_MARKS if hollow else _CLASS_MARKS
    return Pen(_CLASS_STYLES[index % len(_CLASS_STYLES)], marks[index % len(marks)])


def pick(ramp: Codes, shares: Vector) -> Codes:
    """The colour for each share from 0 to 1."""
    colours: Codes = ramp[steps_of(shares, len(ramp))]
    return colours


def steps_of(shares: Vector, count: int) -> Codes:
    return (np.nan_to_num(shares) * count).clip(0, count - 1).astype(np.int32)
