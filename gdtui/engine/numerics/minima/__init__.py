"""What can be worked out about a loss and a run: minima, rates and forecasts."""
