"""Where the sun stands, by place, date and time zone."""
