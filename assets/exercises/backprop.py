"""Backpropagation in a network with one hidden layer.

Values go forwards through the network:

    Z = X @ W.T            shape (m, h)   the scores of the hidden units
    H = np.tanh(Z)         shape (m, h)   their activations (a in the lesson)
    predictions = H @ v    shape (m,)

Slopes go backwards through the same links, by the chain rule.

Write the four functions: replace each `raise NotImplementedError` with
your own code. The grader checks them in order.

    X   shape (m, n)   one row for each example; column 0 is all ones
    y   shape (m,)     the target of each example
    W   shape (h, n)   one row of weights for each of h hidden units
    v   shape (h,)     the weight of each hidden unit in the prediction

Try your code:     python backprop.py
Have it graded:    gdtui grade backprop backprop.py
"""

import numpy as np


def hidden(X, W):
    """Return H."""
    raise NotImplementedError


def loss(X, y, W, v):
    """Return the mean of the squared errors. Each error is
    prediction - y.
    """
    raise NotImplementedError


def output_gradient(X, y, W, v):
    """Return the slope of the loss along each weight in v, in the shape
    of v.

    This is the gradient of linear regression, with H in the place of X.
    """
    raise NotImplementedError


def hidden_gradient(X, y, W, v):
    """Return the slope of the loss along each weight in W, in the shape
    of W.

    For example i and the weight W[j, k], multiply the slopes of the
    four links:

        the squared error, against the prediction    2 * error[i]
        the prediction, against H[i, j]              v[j]
        H[i, j], against Z[i, j]                     1 - H[i, j]**2
        Z[i, j], against W[j, k]                     X[i, k]

    Then take the mean over the examples. Loops are fine.
    """
    raise NotImplementedError


# The grader skips this part, so experiment here.
# It learns xor, which no straight line can fit.
if __name__ == "__main__":
    X = np.array([[1.0, 0.0, 0.0], [1.0, 0.0, 1.0], [1.0, 1.0, 0.0], [1.0, 1.0, 1.0]])
    y = np.array([0.0, 1.0, 1.0, 0.0])
    random = np.random.default_rng(0)
    W, v = random.normal(size=(5, 3)), random.normal(size=5)
    for _ in range(3000):
        # Find both gradients before changing either set of weights.
        slope_W = hidden_gradient(X, y, W, v)
        slope_v = output_gradient(X, y, W, v)
        W, v = W - 0.1 * slope_W, v - 0.1 * slope_v
    print("loss", loss(X, y, W, v))  # should be close to 0
    # This should be 0 1 1 0:
    print("predictions", (hidden(X, W) @ v).round(2))
