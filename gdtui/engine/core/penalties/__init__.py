"""Penalties: what is added to a fit's loss to keep its weights small."""
