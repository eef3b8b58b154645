"""Look after a KB: describe it, audit it, and find what it lacks."""
