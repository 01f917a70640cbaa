"""The main screen: a lesson beside the live panel, or the panel alone."""
