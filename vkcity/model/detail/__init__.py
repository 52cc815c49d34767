"""The ways in which `simplifying.py` makes a mesh coarser."""
