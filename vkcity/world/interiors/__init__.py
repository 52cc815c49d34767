"""Interiors: floor plans for any footprint, their geometry, and which of their rooms can be seen."""
