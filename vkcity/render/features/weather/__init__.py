"""Rain and snow, and the roofs that keep them off."""
