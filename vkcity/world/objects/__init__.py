"""The user's own objects: where each stands, what it is called, and which are indoors."""
