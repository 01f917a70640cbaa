"""The screen of `gdtui practice`."""
