"""Slow work goes to a thread, shows progress and drafts, and gives way to the next order."""

import threading
import time

import numpy as np
import pytest

from gdtui.common.errors import InputError
from gdtui.lab import builder
from gdtui.lab.lab import Lab
from gdtui.lab.setup import END, Setup
from gdtui.views import sweep


class SlowFile:
    """Stands in for a big file: it is being read until the test says otherwise."""

    def __init__(self, monkeypatch):
        self.finished, self.abandoned, self.reads = threading.Event(), threading.Event(), 0
        self.load, self.error = builder.load, None
        monkeypatch.setattr(builder, "load", self)

    def __call__(self, source, settings, base, on_progress):
        if source != "big.csv":
            return self.load(source, settings, base, on_progress)
        self.reads += 1
        try:
            while not self.finished.wait(0.002):
                on_progress("Reading big.csv", 0.5)
        except Exception:
            self.abandoned.set()
            raise
        if self.error:
            raise self.error
        return self.load("penguins", settings, base, on_progress)


def until(lab, holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.002)
        lab.collect()


def settle(lab):
    until(lab, lambda: not lab.worker.busy)
    lab.collect()


def threaded(problem, **values):
    lab = Lab(wake=lambda: None)
    lab.open(Setup(problem=problem).changed(values))
    settle(lab)
    return lab


@pytest.fixture
def reading(monkeypatch):
    file, lab = SlowFile(monkeypatch), threaded("bowl", alpha=0.01, step=3)
    lab.open_problem(Setup(problem="big.csv"))
    until(lab, lambda: lab.worker.progress == ("Reading big.csv", 0.5))
    yield lab, file
    file.finished.set()


def test_orders_given_meanwhile_do_not_restart_the_reading(reading):
    lab, file = reading
    lab.step(1)
    lab.step(1)
    file.finished.set()
    settle(lab)
    assert (lab.scene.setup.problem, lab.scene.step, file.reads) == ("big.csv", 2, 1)


def test_cancelling_keeps_the_run_before(reading):
    lab, file = reading
    lab.cancel()
    assert file.abandoned.wait(30)
    assert lab.worker.progress is None
    lab.step(1)
    settle(lab)
    assert (lab.scene.setup.problem, lab.scene.step) == ("bowl", 4)


def test_a_late_error_is_told_and_keeps_the_run_before(reading):
    lab, file = reading
    file.error = InputError("Line 9 has a stray word.")
    file.finished.set()
    with pytest.raises(InputError, match="Line 9"):
        settle(lab)
    assert lab.setup.problem == "bowl"


def test_a_long_run_ends_where_the_same_run_on_the_spot_does():
    lab, waiting = threaded("rosenbrock", alpha=0.001, steps=30_000), Lab()
    waiting.open(lab.setup.changed({"step": "end"}))
    lab.jump(END)
    settle(lab)
    assert (lab.scene.step, lab.scene.run.loss) == (waiting.scene.step, waiting.scene.run.loss)


def test_slow_work_has_progress_at_once_and_the_rate_that_was_asked_for():
    lab = threaded("rosenbrock", alpha=0.001, stop="none", steps=10**6)
    lab.jump(END)
    assert lab.worker.progress
    lab.nudge_alpha(-1)
    lab.nudge_alpha(-1)
    lab.show(view="surface")
    assert lab.alpha == 0.0008
    assert "0.0008" in lab.awaited and "surface" in lab.awaited
    lab.cancel()
    assert lab.alpha == 0.001


def test_a_sweep_shows_each_result_as_it_comes_and_tries_no_rate_twice(monkeypatch):
    allowed, tried, real = threading.Semaphore(0), [], sweep.steps_needed

    def when_allowed(plan, alphas, on_progress):
        while not allowed.acquire(timeout=0.002):
            on_progress("Trying rates", 0.0)
        tried.extend(alphas)
        return real(plan, alphas)

    def results():
        return np.sum(~np.isnan(lab.scene.detail.steps)) if lab.scene.detail else None

    monkeypatch.setattr(sweep, "steps_needed", when_allowed)
    monkeypatch.setattr(builder.SceneBuilder, "is_light", lambda self, setup: False)
    lab = threaded("bowl")
    lab.show(view="sweep")
    until(lab, lambda: results() == 0)
    allowed.release(3)
    until(lab, lambda: results() == 3)
    assert lab.worker.busy
    lab.step(1)
    allowed.release(100)
    settle(lab)
    assert (lab.scene.step, results()) == (1, len(tried))
    assert len(set(tried)) == len(tried) == len(lab.scene.detail.alphas)
