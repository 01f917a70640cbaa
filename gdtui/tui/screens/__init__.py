"""Each screen, with the controller that holds its state."""
