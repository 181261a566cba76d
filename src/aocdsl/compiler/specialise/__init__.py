"""Specialising native code to the program that it is running, by partial evaluation.

profile.py       what `native/profiler.py` tells the build worker about the running program
nodes.py         reads the program's tree, and finds its hot Blocks
specialiser.py   chooses what to specialise
writer.py        builds the glue that calls each node's action
evaluator.py     walks that glue and all that it calls, with what is known on each `path.py`

The evaluator has a file for each of its jobs:

inlining.py, guards.py, variants.py     calls: which to look into, whom they may call, and passing them virtual objects
operations.py, folding.py               constants and kinds, and a `raise` whose handler is in sight
objects.py                              partial escape analysis
lookups.py                              inline caches
merging.py, loops.py                    paths that meet, and that go round
flow.py, footprints.py                  the analyses that those need
"""
