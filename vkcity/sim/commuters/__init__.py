"""Cars, people and helicopters that are planned by traffic tile, outside the middle of a large city."""
