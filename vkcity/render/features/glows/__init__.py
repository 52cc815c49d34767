"""Points of light."""
