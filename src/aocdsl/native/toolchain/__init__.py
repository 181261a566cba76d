"""From C to a loaded library. Compiling happens in a process of its own, the build worker."""
