"""One file a view. `gdtui.lab.view` says what a view is, and `gdtui.lab.setup` lists them."""
