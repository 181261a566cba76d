"""From a language file to a checked, typed `Spec` that both engines run. `loader.load_spec` is the way in."""
