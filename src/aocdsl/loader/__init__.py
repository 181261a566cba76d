"""From a language file to its `Spec`, or to what the cache remembers of it. The build worker loads with this too."""


class Unsealed:
    count = 0  # Of the languages in this process that may have brought in code that reaches outside a run.
