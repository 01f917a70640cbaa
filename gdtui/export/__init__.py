"""Taking work away: steps, predictions, figures, code and command lines."""

# Each of these options is used by one view alone.
OWN_VIEWS = {"rates": "rates", "race": "race", "against": "holdout"}
