"""The sample corpus, installed as `spacy_namesake.assets`."""
