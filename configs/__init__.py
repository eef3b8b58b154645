"""The named configs, installed as `spacy_namesake.configs`."""
