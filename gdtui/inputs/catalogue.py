"""The names of the built-in problems. It imports nothing, so listing them is instant."""

BUILT_IN = {
    "bowl": "One weight in a steep bowl: 10w² − 15.9w + 6.5",
    "parabola": "The gentlest bowl: x² − 2x + 3",
    "line": "A straight line through four points",
    "two-weights": "Two weights, ten rows and no intercept: a tilted valley",
    "penguins": "The body mass of 342 penguins, from flipper length",
    "cars": "The fuel economy of 392 cars, from five features",
    "penguin-sex": "Logistic: the sex of 333 penguins, from bill depth and mass",
    "two-wells": "Two minima, one deeper: x⁴ − 2x² + 0.5x",
    "rosenbrock": "A long, curved valley: (1 − x)² + 100(y − x²)²",
}
