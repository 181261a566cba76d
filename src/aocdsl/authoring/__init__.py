"""Tools for whoever writes a language: examples, coverage, fuzzing, lints and first drafts."""
