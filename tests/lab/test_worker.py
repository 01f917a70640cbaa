"""Slow work goes to a thread, shows progress, and gives way to the next key."""

import threading
import time

import pytest
from learner import InSession

from gdtui.errors import InputError
from gdtui.lab import builder
from gdtui.lab.lab import Lab
from gdtui.lab.setup import Setup
from gdtui.tui.session import Session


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


def until(learner, text):
    deadline = time.monotonic() + 30
    while text not in (screen := learner.look()):
        assert time.monotonic() < deadline, screen
        time.sleep(0.005)


@pytest.fixture
def reading(monkeypatch):
    file = SlowFile(monkeypatch)
    lab = Lab(wake=lambda: None)
    lab.open(Setup().changed({"alpha": 0.01, "step": 3}))
    learner = InSession(Session(lab), threads=True)
    learner.press("obig.csv<enter>")
    until(learner, "Reading big.csv")
    yield learner, file
    file.finished.set()


def test_keys_work_meanwhile_and_do_not_restart_the_reading(reading):
    learner, file = reading
    assert "One step forward" in learner.press("?")
    learner.press("<escape>nn")
    file.finished.set()
    until(learner, "body_mass_g")
    assert (learner.lab.scene.step, file.reads) == (2, 1)


def test_escape_cancels_and_keeps_the_run_before(reading):
    learner, file = reading
    assert "step 3" in learner.press("<escape>")
    assert file.abandoned.wait(30)
    learner.press("n")
    until(learner, "step 4")


def test_a_late_error_is_told_and_keeps_the_run_before(reading):
    learner, file = reading
    file.error = InputError("Line 9 has a stray word.")
    file.finished.set()
    until(learner, "Line 9 has a stray word.")
    assert learner.lab.setup.problem == "bowl"


def test_a_long_run_ends_where_the_same_run_on_the_spot_does():
    setup = Setup(problem="rosenbrock").changed({"alpha": 0.001, "steps": 30_000})
    waiting, threaded = Lab(), Lab(wake=lambda: None)
    waiting.open(setup.changed({"step": "end"}))
    threaded.open(setup)
    learner = InSession(Session(threaded), threads=True)
    learner.press("e")
    until(learner, f"step {waiting.scene.step} ")
    assert threaded.scene.run.loss == waiting.scene.run.loss


def test_a_new_rate_is_named_while_its_long_run_is_still_going():
    lab = Lab()
    lab.open(Setup(problem="rosenbrock").changed({"alpha": 0.001, "stop": "none", "steps": 10**6}))
    lab.worker.wake = lambda: None
    learner = InSession(Session(lab), threads=True)
    assert ", with α 0.0008" in learner.press("e--")
    screen = learner.press("<escape>")
    assert "α 0.001" in screen and "α 0.0008" not in screen


def test_keys_typed_while_a_page_opens_are_kept_in_order(monkeypatch):
    file, lab = SlowFile(monkeypatch), Lab(wake=lambda: None)
    lab.open(Setup(problem="big.csv"))
    learner = InSession(Session(lab), threads=True)
    assert "Loading" in learner.press("a0.25<enter>n+n")
    file.finished.set()
    until(learner, "step 2")
    assert lab.scene.run.plan.alpha == 0.3
