"""What records a world: for now, labelled datasets."""
