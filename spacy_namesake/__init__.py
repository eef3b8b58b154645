"""Link names in text to your own knowledge base."""
