"""Maps of the hours of direct sun on the ground."""
