"""The spaCy side: the components, their annotations, and pipeline folders."""
