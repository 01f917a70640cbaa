"""How long a step is: a constant α, a schedule or a line search."""
