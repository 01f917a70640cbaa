"""The panel of `gdtui debug`."""
