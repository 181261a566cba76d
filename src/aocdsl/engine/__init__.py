"""Loading a language, and the one policy that picks the engine for a run."""
