"""Mentions to vectors. Only the modules that run a network import torch."""
