"""From a language file to its `Spec`, or to what the cache remembers of it. The build worker loads with this too."""
