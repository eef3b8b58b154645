"""Measure links against labels, and show the result."""
