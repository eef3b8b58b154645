"""`python -m spacy_namesake` is the `namesake` command."""

from .cli import main

if __name__ == "__main__":
    main()
