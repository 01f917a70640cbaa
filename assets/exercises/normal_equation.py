"""Least squares, solved directly: the normal equation.

At the bottom of the bowl the gradient is zero, which gives n equations
for the n weights:

    (X^T X) w = X^T y

Write `fit`: replace `raise NotImplementedError` with your own code.

X and y are numpy arrays of floats:

    X   shape (m, n)   one row for each example; column 0 is all ones
    y   shape (m,)     the true value for each example

`A @ B` multiplies matrices, `X.T` is X^T, and `np.linalg.solve(A, b)`
finds the w for which A @ w equals b. No column of X is a combination of
the others, so there is just one answer.

Try your code:     python normal_equation.py
Have it graded:    gdtui grade normal-equation normal_equation.py
"""

import numpy as np


def fit(X, y):
    """Return the n weights with the least mean squared error. You need
    no rate and no loop.
    """
    raise NotImplementedError


# The grader skips this part, so experiment here.
if __name__ == "__main__":
    X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0], [1.0, 4.0]])
    y = np.array([3.0, 5.0, 6.0, 9.0])
    print("best w", fit(X, y))  # should be 1 and 1.9
