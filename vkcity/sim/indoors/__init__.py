"""Life indoors: people on timetables, the doors that they open, and lifts. None of it needs a GPU."""
