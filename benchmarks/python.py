"""Whole calls of gdtui.descend, against a bare numpy loop that keeps the same points and losses.

A call includes reading its keywords, checking the gradient, the verdict and any trials of its
advice, and reading `path` and `losses`. It leaves out the imports of the first call.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import gdtui
from benchmarks.tables import ms, print_table

START = np.full(10, -1.0)
CURVATURES = np.geomspace(1, 100, 10)


def bowl(w: np.ndarray) -> float:
    return 0.5 * CURVATURES @ (w - 1) ** 2


def bowl_gradient(w: np.ndarray) -> np.ndarray:
    return CURVATURES * (w - 1)


def rosenbrock(w: np.ndarray) -> float:
    return np.sum(100 * (w[1:] - w[:-1] ** 2) ** 2 + (1 - w[:-1]) ** 2)


def rosenbrock_gradient(w: np.ndarray) -> np.ndarray:
    gradient, gap = np.zeros_like(w), w[1:] - w[:-1] ** 2
    gradient[:-1] = -400 * w[:-1] * gap - 2 * (1 - w[:-1])
    gradient[1:] += 200 * gap
    return gradient


FUNCTIONS = {
    "bowl": (bowl, bowl_gradient, 0.002),
    "Rosenbrock": (rosenbrock, rosenbrock_gradient, 0.0005),
}


def bare(f: Callable, gradient: Callable, alpha: float, steps: int) -> tuple[np.ndarray, ...]:
    w = START
    points, losses = [w], [f(w)]
    for _ in range(steps):
        w = w - alpha * gradient(w)
        points.append(w)
        losses.append(f(w))
    return np.array(points), np.array(losses)


def through_gdtui(
    f: Callable, gradient: Callable, alpha: float, steps: int, stop: str
) -> tuple[np.ndarray, ...]:
    run = gdtui.descend(f, START, gradient, alpha=alpha, steps=steps, stop=stop)
    return run.path, run.losses


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def rows(quick: bool) -> Iterator[list[str]]:
    for name, problem in FUNCTIONS.items():
        for stop in ("none", "auto"):
            for most in (100, 1_000, 10_000, 100_000)[: 3 if quick else 4]:
                ours = partial(through_gdtui, *problem, most, stop)
                path, losses = ours()
                theirs = partial(bare, *problem, steps := len(path) - 1)
                assert all(map(np.array_equal, (path, losses), theirs()))
                rounds = [(seconds(ours), seconds(theirs)) for _ in range(3 if quick else 7)]
                whole, loop = np.min(rounds, axis=0)
                each = f"{whole / steps * 1e6:.1f} µs"
                yield [name, stop, f"{steps:,}", ms(whole), each, ms(loop), f"{whole / loop:.2f}×"]
                if steps < most:
                    break


def main(quick: bool) -> None:
    header = ["10 parameters", "stop", "steps", "whole call", "a step", "bare loop", "ratio"]
    print_table(header, rows(quick))
