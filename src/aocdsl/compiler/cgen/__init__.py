"""Printing the IR as C."""
