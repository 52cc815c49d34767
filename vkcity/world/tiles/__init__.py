"""Cities too large to make whole: a tile at a time, each in the detail that its distance needs."""
