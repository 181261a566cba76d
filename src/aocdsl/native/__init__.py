"""The engine that translates a language to C, compiles it, caches it and runs it."""
