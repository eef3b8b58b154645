"""Moved to `names`."""

from ..names import Names, parse_names

__all__ = ["Names", "parse_names"]
