"""Particles: closed-form in time, culled and sorted in compute, and drawn as trimmed polygons."""
