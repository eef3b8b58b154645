"""TEI P5: its texts and names, its registers, and the same files again with links."""

from .passages import read_tei
from .register import register_rows
from .writing import write_tei

__all__ = ["read_tei", "register_rows", "write_tei"]
