"""Runs with a known fault, for the drills that name a fault and that mend one."""

from random import Random

from gdtui.course.lessons.quoted import PageRun
from gdtui.course.practice.drill import nonzero, polynomial, run_of
from gdtui.text import num

STEPS = 50


def _bowl(random: Random, low: float, high: float, **settings: object) -> PageRun:
    """With a rate between these shares of its limit."""
    a, bottom = random.choice((0.5, 2, 4, 5, 10, 20, 25, 50)), nonzero(random, 5)
    loss = polynomial((a, f"({polynomial((1, 'w'), (-bottom, ''))})²"))
    alpha, start = num(random.uniform(low, high) / a, 3), bottom + random.choice((-4, -3, 3, 4))
    return run_of(loss, alpha=alpha, start=start, steps=STEPS, **{"stop": "none"} | settings)


def healthy(random: Random) -> PageRun:
    return _bowl(random, 0.04, 0.12)


def rate_too_high(random: Random) -> PageRun:
    return _bowl(random, 1.02, 1.2)


def rate_too_low(random: Random) -> PageRun:
    return _bowl(random, 0.0005, 0.002)


def stops_early(random: Random) -> PageRun:
    return _bowl(random, 0.06, 0.09, stop="loss", tol=random.choice((0.2, 0.5)))


def narrow_valley(random: Random) -> PageRun:
    steep = random.choice((500, 1000, 2000))
    start = [random.randint(15, 25), 1]
    alpha = num(random.uniform(0.1, 0.25) / steep, 2)
    return run_of(f"x² + {steep}y²", alpha=alpha, start=start, steps=STEPS, stop="none")


def noisy(random: Random) -> PageRun:
    alpha, seed = num(random.uniform(0.12, 0.2), 2), random.randrange(1000)
    settings = {"method": "sgd", "scale": True, "stop": "none", "seed": seed}
    return run_of("cars", x="weight", start=[15, 0], alpha=alpha, steps=2 * STEPS, **settings)


def unscaled(random: Random) -> PageRun:
    feature = random.choice(("weight", "horsepower", "displacement"))
    run = run_of("cars", x=feature, start=0, scale=False, steps=STEPS, stop="none")
    alpha = num(random.uniform(0.1, 0.3) * run.gives("limit"), 2)
    return PageRun(run.setup.changed({"alpha": alpha}), run.builder)


def lowest_loss(run: PageRun) -> float:
    return round(run.gives("loss") - run.gives("gap"), 6) + 0.0
