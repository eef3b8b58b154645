"""Building, tuning and calibrating. Nothing here is imported in order to link."""
