"""Logistic regression: the same loop, with a new loss.

The model gives each row a probability that its label is 1:

    p = sigmoid(X @ w)

Write the four functions: replace each `raise NotImplementedError` with
your own code. The grader checks `loss`, `gradient` and `descend`, in
that order.

X, y and w are numpy arrays of floats:

    X   shape (m, n)   one row for each example; column 0 is all ones
    y   shape (m,)     the label of each example, 0 or 1
    w   shape (n,)     one weight for each column of X

`np.exp` and `np.log` work on a whole array at once.

Try your code:     python logistic.py
Have it graded:    gdtui grade logistic logistic.py
"""

import numpy as np


def sigmoid(z):
    """Return 1 / (1 + e^(-z)), which turns any number into one between
    0 and 1.
    """
    raise NotImplementedError


def loss(X, y, w):
    """Return the mean cross-entropy.

    A row costs -log(p) if its label is 1, and -log(1 - p) if its label
    is 0.

    When the model is very sure, p rounds to exactly 0 or 1, and log(0)
    is not a finite number. Your loss must still be finite. With
    z = X @ w, np.logaddexp(0, z) - y * z gives the same costs without
    that problem.
    """
    raise NotImplementedError


def gradient(X, y, w):
    """Return n numbers: the slope of the loss along each weight.

    For weight j, that is the mean, over the rows i, of
    (p[i] - y[i]) * X[i, j].
    """
    raise NotImplementedError


def descend(X, y, w, alpha, steps):
    """Start at w, take `steps` steps with learning rate alpha, and
    return the final w.
    """
    raise NotImplementedError


# The grader skips this part, so experiment here.
if __name__ == "__main__":
    X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0], [1.0, 4.0]])
    y = np.array([0.0, 1.0, 0.0, 1.0])
    w = np.zeros(2)
    print("loss", loss(X, y, w))  # should be 0.693...
    print("gradient", gradient(X, y, w))  # should be 0 and -0.25
    # This should be close to -2.27 and 0.908:
    print("best w", descend(X, y, w, 0.5, 2000))
