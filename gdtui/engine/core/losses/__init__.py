"""Losses that can be chosen for a model that predicts a number. Begin with loss.py."""
