"""Turns the batches of a world into glTF, with no GPU."""
