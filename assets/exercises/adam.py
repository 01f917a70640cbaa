"""Adam: a separate step size for each weight.

Adam keeps two running averages, and both start at zero:

    m   the average of the gradient g, with beta = BETA1
    v   the average of g**2, weight by weight, with beta = BETA2

Write the three functions: replace each `raise NotImplementedError` with
your own code. The grader checks them in order. w, g, m and v are numpy
arrays of shape (n,).

Try your code:     python adam.py
Have it graded:    gdtui grade adam adam.py
"""

import numpy as np

BETA1 = 0.9
BETA2 = 0.999
EPS = 1e-8  # keeps the step from dividing by zero


def running_average(old, new, beta):
    """Return the next average: a share beta of the old one, plus a
    share 1 - beta of `new`.
    """
    raise NotImplementedError


def corrected(average, beta, t):
    """Return the average after t steps, divided by 1 - beta**t. The
    first step has t = 1.

    An average that starts at zero is too small at first. This division
    corrects that.
    """
    raise NotImplementedError


def adam(gradient, w, alpha, steps):
    """Start at w, take `steps` steps of Adam, and return the final w.

    `gradient` is a function: gradient(w) returns g. At each step:

    1. Find g, and update m and v.
    2. Correct both, to get m_hat and v_hat.
       Keep m and v themselves for the next step.
    3. Subtract alpha * m_hat / (sqrt(v_hat) + EPS) from w.
    """
    raise NotImplementedError


# The grader skips this part, so experiment here.
if __name__ == "__main__":

    def valley(w):
        """The gradient of a valley that is ten times as steep along the
        second weight.
        """
        return w * np.array([1.0, 10.0])

    start = np.array([2.0, -1.0])
    # This should be 1.5 and -0.5: each moves by alpha:
    print("1 step", adam(valley, start, 0.5, 1))
    # This should be close to 0 and 0:
    print("500 steps", adam(valley, start, 0.1, 500))
