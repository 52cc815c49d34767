"""Interiors on the GPU: which are resident, and the passes that draw their walls and glass."""
