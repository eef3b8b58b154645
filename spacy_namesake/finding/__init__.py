"""Raw text to the spans that the KB may know."""
