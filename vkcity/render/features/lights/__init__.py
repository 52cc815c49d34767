"""Real lights near the eye: clusters, pooled shadow maps, sunlight indoors and mirrors."""
