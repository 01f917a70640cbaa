"""Planning a run, taking its steps and recording them."""
