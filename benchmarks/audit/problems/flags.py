"""Settings, drawn at random as a learner might try them."""

from benchmarks.audit.runs import read_flags
from gdtui.settings.parts import METHODS


def _sometimes(random):
    def sometimes(chance, flag, *values):
        return [flag, str(random.choice(values))] if random.random() < chance else []

    return sometimes


def for_a_formula(random, on_data=False):
    sometimes = _sometimes(random)
    words = sometimes(0.9, "--method", *METHODS, "gd", "gd", "gd", "newton", "momentum", "adam")
    words += sometimes(0.6, "--alpha", 1e-4, 0.001, 0.01, 0.01, 0.03, 0.1, 0.1, 0.3, 0.5, 1, 2)
    words += sometimes(0.7, "--steps", 1, 5, 20, 100, 100, 300, 1000, 2000)
    words += sometimes(0.35, "--stop", "none", "loss", "gradient")
    words += sometimes(0.5, "--tol", 1e-2, 1e-4, 1e-9)
    words += sometimes(0.15, "--decay", 0.001, 0.01, 0.1, 1)
    words += sometimes(0.2, "--schedule", "exponential", "exponential", "cosine")
    words += sometimes(0.05, "--warmup", 5, 50)
    words += sometimes(0.12, "--line-search", "backtracking", "exact")
    words += sometimes(0.3, "--beta", 0.5, 0.8, 0.99)
    words += sometimes(0.5, "--weight-decay", 0, 0.1, 2)
    if on_data:
        words += sometimes(0.2, "--batch", 1, 4, 32)
        words += ["--scale"] if random.random() < 0.4 else []
    return read_flags(words).flags()  # without those that the method has no use for


def for_a_table(random):
    return for_a_formula(random, on_data=True)


def _penalties(sometimes):
    return sometimes(0.25, "--l2", 1e-4, 0.05) + sometimes(0.1, "--l1", 0.01)


def for_a_network(random):
    sometimes = _sometimes(random)
    words = ["--model", "network", *sometimes(1, "--method", *METHODS, "gd")]
    words += _penalties(sometimes) + sometimes(0.5, "--hidden", 1, 3, 16, "4,4")
    words += sometimes(0.5, "--activation", "relu", "sigmoid")
    words += sometimes(0.5, "--alpha", 1e-4, 0.01, 0.3, 3, 50)
    words += sometimes(0.85, "--steps", 5, 100, 500, 2_000)
    return words + sometimes(0.15, "--start", 0, 0.5)


def for_a_polynomial(random):
    sometimes = _sometimes(random)
    words = _penalties(sometimes) + sometimes(1, "--degree", 1, 2, 4, 7)
    if random.random() < 0.6:
        return [*words, "--method", "newton"]
    words += sometimes(0.5, "--method", "momentum", "adam")
    return words + sometimes(0.7, "--alpha", 0.01, 0.3, 3) + sometimes(1, "--steps", 100, 1_000)
