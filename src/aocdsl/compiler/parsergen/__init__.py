"""Generating the lexers, the parser, and the code that hands children to actions."""
