"""Other renderers, each in a process of its own, drawing the same boxes from the same cameras."""
