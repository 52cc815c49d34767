"""Roads: their cross-sections, their network of lanes, and their traffic lights."""
