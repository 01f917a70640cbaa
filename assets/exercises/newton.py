"""Newton's method: fit a bowl to the loss at w, and move to that bowl's
minimum.

With one parameter, the step is the slope divided by the curvature. With
n parameters, "dividing" means solving n equations:

    find d such that H d = g,  then move to w - d

Write the two functions: replace each `raise NotImplementedError` with
your own code.

w, g and H are numpy arrays of floats:

    w   shape (n,)     the parameters
    g   shape (n,)     the gradient at w: the slopes
    H   shape (n, n)   the Hessian at w: the curvatures

`np.linalg.solve(A, b)` finds the d for which A @ d equals b.

Try your code:     python newton.py
Have it graded:    gdtui grade newton newton.py
"""

import numpy as np


def newton_step(w, g, H):
    """Return the new w after one full step. There is no learning rate."""
    raise NotImplementedError


def newton(gradient, hessian, w, steps):
    """Start at w, take `steps` steps, and return the final w.

    `gradient` and `hessian` are functions: gradient(w) gives g, and
    hessian(w) gives H. Both change as w moves. Take every step in full,
    even one that raises the loss.
    """
    raise NotImplementedError


# The grader skips this part, so experiment here.
if __name__ == "__main__":
    # Rosenbrock's valley: (1 - x)^2 + 100 (y - x^2)^2

    def valley_gradient(w):
        x, y = w
        return np.array([2 * (x - 1) - 400 * x * (y - x**2), 200 * (y - x**2)])

    def valley_hessian(w):
        x, y = w
        return np.array([[2 - 400 * y + 1200 * x**2, -400 * x], [-400 * x, 200]])

    start = np.array([-1.2, 1.0])
    # This should be close to 1 and 1:
    print("best w", newton(valley_gradient, valley_hessian, start, 6))
