"""The widgets that every screen is made of. They show state and keep none of it."""
