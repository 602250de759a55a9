"""Text as it was said, and as it is read."""
