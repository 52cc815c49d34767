"""A module for each command. Each imports the world and the renderer only when it runs."""
