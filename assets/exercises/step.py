"""One step downhill.

The loss is the bowl from the lessons:

    J(w) = 10 w^2 - 15.9 w + 6.5

Write `slope` and `step`: replace each `raise NotImplementedError` with
your own code. You need only ordinary numbers and arithmetic.

Try your code:     python step.py
Have it graded:    gdtui grade step step.py
"""


def loss(w):
    """The height of the bowl at w. This one is written for you."""
    return 10 * w**2 - 15.9 * w + 6.5


def slope(w):
    """Return J'(w), the slope of the bowl at w.

    Take the terms one at a time. The slope of a*w^2 is 2*a*w, the slope
    of b*w is b, and the slope of a constant is 0.
    """
    raise NotImplementedError


def step(w, alpha):
    """Return the new w after one step of gradient descent with learning
    rate alpha.

    Move against the slope, by alpha times the slope.
    """
    raise NotImplementedError


# The grader skips this part, so experiment here.
if __name__ == "__main__":
    w = -4.0
    for number in range(1, 6):
        w = step(w, 0.01)
        # Step 1 should reach w = -3.041.
        print("step", number, " w", w, " loss", loss(w))
