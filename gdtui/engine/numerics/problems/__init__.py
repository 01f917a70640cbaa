"""What is minimised: a formula, or a fit to data."""
