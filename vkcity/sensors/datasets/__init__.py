"""Turns poses into the files of a dataset, here or on a cluster."""
