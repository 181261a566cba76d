"""Serving language files."""
