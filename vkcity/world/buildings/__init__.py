"""Buildings: made from lots, mapped footprints or boxes, and turned into the instances that show them."""
