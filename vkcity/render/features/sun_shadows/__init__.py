"""Cascaded shadow maps of the sun or moon."""
