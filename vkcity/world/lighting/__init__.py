"""What lights the rooms: their lamps, which are on, and the daylight from their panes. It needs no GPU."""
