"""The system of "Named Entity Disambiguation for Noisy Text" (Eshel et al.).

Linking needs `vocabulary`, `network`, `encoder`, `features`, `trees` and `scorer`. The other
modules only train.
"""
