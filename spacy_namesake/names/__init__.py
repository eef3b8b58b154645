"""One model of a name, for the index, the comparison, short forms, the finder and discovery."""

from .matching import has_given_name, match
from .namings import Naming, Namings
from .parsing import Name, parse_name
from .shortening import short_form
from .table import Names, parse_names

__all__ = [
    "Name",
    "Names",
    "Naming",
    "Namings",
    "has_given_name",
    "match",
    "parse_name",
    "parse_names",
    "short_form",
]
