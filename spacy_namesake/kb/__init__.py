"""The knowledge base: its columns, its index of names, and the changes that it allows."""
