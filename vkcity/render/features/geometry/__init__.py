"""The world as the camera sees it, drawn into the G-buffer."""
