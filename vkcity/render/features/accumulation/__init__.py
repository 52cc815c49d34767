"""The mean of a still's samples."""
