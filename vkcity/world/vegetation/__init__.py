"""Trees, for cities, maps and terrain alike."""
