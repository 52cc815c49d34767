"""Marching cubes in compute, with one shared vertex for each crossed edge of the grid."""
