"""One model of a name, for the index, the comparison, short forms, the finder and discovery."""

from ..text.names import Names, parse_names
from .namings import Namings
from .shortening import initialled, short_form

__all__ = ["Names", "Namings", "initialled", "parse_names", "short_form"]
