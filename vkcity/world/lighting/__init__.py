"""What lights the rooms: their lamps, the switches, and the daylight from their panes. It needs no GPU."""

STEP = 0.05  # Metres. The edges of cells are rounded to this, which keeps them inside their walls.
