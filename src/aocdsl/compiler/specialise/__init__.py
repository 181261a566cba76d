"""Specialising native code to the program that it is running.

profile.py   what `native/profiler.py` tells the build worker about the running program
nodes.py     reads the program's tree, and chooses the Blocks
writer.py    builds their IR, in which `passes/specialise.py` fits each action to its node
"""
