"""Other renderers, each in a process of its own, drawing the same scene from the same cameras."""
