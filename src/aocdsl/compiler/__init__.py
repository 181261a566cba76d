"""From a language to C. `translate.py` is the way in, and lists the stages."""
