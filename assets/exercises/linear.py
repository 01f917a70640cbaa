"""Linear regression by gradient descent.

Write the three functions: replace each `raise NotImplementedError` with
your own code. You may use loops or matrix products. The grader checks
the functions in order, so you can have each one graded before you start
the next.

X, y and w are numpy arrays of floats:

    X   shape (m, n)   one row for each example; column 0 is all ones
    y   shape (m,)     the true value for each example
    w   shape (n,)     a weight for each column; w[0] is the intercept

`X @ w` is the m predictions, and `X.T` is X with its rows and columns
swapped.

Try your code:     python linear.py
Have it graded:    gdtui grade linear linear.py
"""

import numpy as np


def loss(X, y, w):
    """Return the mean squared error: the mean, over the rows, of
    (prediction - y)^2.

    Some books halve it. You may too, if you also halve the gradient.
    """
    raise NotImplementedError


def gradient(X, y, w):
    """Return n numbers: the slope of your loss along each weight.

    For weight j, that is the mean, over the rows i, of
    2 * (prediction[i] - y[i]) * X[i, j].
    """
    raise NotImplementedError


def descend(X, y, w, alpha, steps):
    """Start at w, take `steps` steps with learning rate alpha, and
    return the final w.

    Each step finds the whole gradient first, then moves all the weights
    against it.
    """
    raise NotImplementedError


# The grader skips this part, so experiment here.
if __name__ == "__main__":
    X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0], [1.0, 4.0]])
    y = np.array([3.0, 5.0, 6.0, 9.0])
    w = np.zeros(2)
    print("loss", loss(X, y, w))  # should be 37.75, or half of that
    # This should be -11.5 and -33.5, or half of those:
    print("gradient", gradient(X, y, w))
    # This should be close to 1 and 1.9:
    print("best w", descend(X, y, w, 0.05, 2000))
