"""Measurements of the package, its baselines and the two papers. Run them with `python -m`."""
