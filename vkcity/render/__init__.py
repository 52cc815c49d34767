"""A module for each pass, and the Renderer that orders them."""
