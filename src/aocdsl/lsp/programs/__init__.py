"""Serving the programs of one language."""
