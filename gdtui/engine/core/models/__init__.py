"""Models: how parameters turn a row into a prediction, and how wrong that prediction is."""
