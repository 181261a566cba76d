"""Putting the printed definitions together as C files. It goes by symbols and weights, and never reads the C."""
