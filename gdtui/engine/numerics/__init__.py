"""What makes the core exact and quick."""
