"""What moves: traffic, people and helicopters. Each is a function of the seed and the time."""
