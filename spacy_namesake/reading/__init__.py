"""A text to its mentions' names and contexts."""
