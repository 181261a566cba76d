"""Specialising native code to the program that it is running.

watcher.py   in the running process: counts the calls of Blocks, orders code for the hot ones, and puts it in place
profile.py   what it tells the workshop
nodes.py     in the workshop: reads the program's tree, and chooses the Blocks
writer.py    writes their C, with actions.py for the actions in them and folding.py for the first pass's notes
"""
