"""Ask a person the questions that teach most, and say how right the links are."""
