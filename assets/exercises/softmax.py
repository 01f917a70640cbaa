"""Softmax regression: a probability for each of k classes.

Each class has its own row of weights, which gives each example a score
for that class:

    scores = X @ W.T

Write the three functions: replace each `raise NotImplementedError` with
your own code. The grader checks them in order.

    X   shape (m, n)   one row for each example; column 0 is all ones
    y   shape (m,)     each example's class, an integer from 0 to k - 1
    W   shape (k, n)   one row of weights for each class

Try your code:     python softmax.py
Have it graded:    gdtui grade softmax softmax.py
"""

import numpy as np


def softmax(scores):
    """Turn an (m, k) table of scores into a table P of probabilities.

    In each row, take np.exp of the scores and divide by their sum, so
    that the row adds up to 1. It must work for scores as large as 1000,
    so first subtract each row's largest score.

    scores.max(axis=1, keepdims=True) gives those scores as a column.
    """
    raise NotImplementedError


def loss(X, y, W):
    """Return the mean cross-entropy.

    Row i costs -np.log(P[i, y[i]]): only the probability of its true class
    counts.
    """
    raise NotImplementedError


def gradient(X, y, W):
    """Return the slope of the loss along each weight, shaped like W.

    The error of row i for class c is P[i, c] - 1 if c is its true
    class, and P[i, c] if not. The slope along W[c, j] is the mean, over
    the rows i, of that error times X[i, j].
    """
    raise NotImplementedError


# The grader skips this part, so experiment here.
if __name__ == "__main__":
    X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0], [1.0, 4.0]])
    y = np.array([0, 1, 2, 2])
    W = np.zeros((3, 2))
    print("loss", loss(X, y, W))  # should be 1.098..., which is log(3)
    for _ in range(2000):
        W = W - 0.5 * gradient(X, y, W)
    # This should be 0 1 2 2:
    print("classes", softmax(X @ W.T).argmax(axis=1))
