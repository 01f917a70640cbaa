"""Taking work away: steps, predictions, figures, code and command lines."""
