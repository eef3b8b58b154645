"""Which entities a name may mean, and how well it matches each."""
