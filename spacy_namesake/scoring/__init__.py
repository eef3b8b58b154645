"""Candidates to scores, and scores to links."""
