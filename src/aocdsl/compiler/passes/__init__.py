"""The passes over the IR, a file each. `pipeline.py` has their order."""
