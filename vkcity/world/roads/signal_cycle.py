"""The cycle of the traffic lights and the measures of a crossing. Lights, cars and people all use them."""

SIGNAL_PERIOD = 40.0  # Seconds. The cycle starts with green, and the other phase's starts half way through.
AMBER_AT, RED_AT = 16.0, 18.8
SIGNAL_TICK = SIGNAL_PERIOD / 256  # Cycles are a whole number of these ahead of the clock.

CROSSING_MIDDLE, CROSSING_DEPTH = 2.0, 3.0  # From the end of a carriageway.
NOSE = 2.9  # From the middle of a car to just past either end of the longest.
