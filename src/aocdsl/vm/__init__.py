"""The engine that defines the meaning: one generic visitor, and a file's Python run as it was written.

`instrument` adds what limits need, a `world` holds one run's variables, and the `machine` takes it through a program.
"""
