"""The work of the commands whose imports are slow. A command imports its task after checking its options."""
