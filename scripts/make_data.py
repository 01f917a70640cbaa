"""Writes the generated data sets in assets/data. They are seeded, so a rerun changes nothing."""

import sys
from pathlib import Path

import numpy as np

ROWS = 200


def moons(random):
    label = np.arange(ROWS) % 2
    angle = random.uniform(0, np.pi, ROWS)
    upper = np.column_stack([np.cos(angle), np.sin(angle)])
    points = np.where(label[:, None], [1, 0.5] - upper, upper)
    return {"moons.csv": classes(points + random.normal(0, 0.1, points.shape), label)}


def xor(random):
    signs = np.resize([[1, 1], [-1, 1], [-1, -1], [1, -1]], (ROWS, 2))
    points = signs * random.uniform(0.15, 1, signs.shape)
    return {"xor.csv": classes(points, signs[:, 0] != signs[:, 1])}


def spiral(random):
    label = np.arange(3 * ROWS // 2) % 2
    radius = np.sqrt(random.uniform(0.01, 1, len(label)))
    angle = 3 * np.pi * radius + np.pi * label
    points = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return {"spiral.csv": classes(points + random.normal(0, 0.025, points.shape), label)}


def wave(random):
    def table(x):
        y = np.sin(np.pi * x) + random.normal(0, 0.2, len(x))
        return ["x,y", *(f"{a:.3f},{b:.3f}" for a, b in zip(x, y, strict=True))]

    spread = np.linspace(-1, 1, 15) + np.pad(random.uniform(-0.05, 0.05, 13), 1)
    return {"wave.csv": table(spread), "wave-test.csv": table(np.sort(random.uniform(-1, 1, 60)))}


def classes(points, label):
    rows = zip(points, label, strict=True)
    return ["x1,x2,class", *(f"{a:.3f},{b:.3f},{int(c)}" for (a, b), c in rows)]


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "assets" / "data"
    for make in (moons, xor, spiral, wave):
        # RandomState's streams are the ones that numpy promises never to change.
        for name, lines in make(np.random.RandomState(1)).items():
            (folder / name).write_text("\n".join(lines) + "\n")
