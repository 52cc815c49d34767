"""The command line, the window, its controls and its overlay."""
