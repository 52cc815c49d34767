"""The command line, the window, its controls and its overlay."""

import time

STARTED = time.perf_counter()  # Before any heavy import: start-up times count from here.
