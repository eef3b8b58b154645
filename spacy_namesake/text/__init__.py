"""Text as arrays: words, names, mentions and bags of hashed terms."""
