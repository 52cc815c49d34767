"""Deferred shading."""
