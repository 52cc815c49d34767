"""The cars of a town: a timetable that repeats with the signal cycle, planned on any road network."""
