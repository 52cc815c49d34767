"""Cars, pedestrians and helicopters in a frame."""
