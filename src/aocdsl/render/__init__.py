"""Pictures of a run's state.

A backend describes itself on a `canvas.Canvas`, which keeps plain `figures`. `terminal` turns those into text. `layout`
turns them into shapes, which `raster` paints for PNG and GIF, and `svg` writes for the replay and for notebooks.
"""
