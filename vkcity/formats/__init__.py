"""Maps in; pictures and timings out."""
