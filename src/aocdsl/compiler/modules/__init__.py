"""What the names at the top of a module mean: in a language's own files, in plugins, and in the library."""
