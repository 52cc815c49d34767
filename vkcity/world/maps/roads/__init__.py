"""From a map's lines to carriageways with widths, heights and markings, and the network that cars drive."""
