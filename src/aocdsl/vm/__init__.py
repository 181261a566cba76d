"""The engine that defines the meaning: one generic visitor, and a file's Python run as it was written.

Start at `machine`, which takes a `world` of variables through a `program`.

    visitor, stages, calls, closures, blocks            compile a program's nodes to closures that call the actions
    compiled, instrument, bulk, laziness                the file's Python, with checks where a limit needs them
    supervisor, meter, guards, comparisons, failures    the limits, and the error for whatever stops a run
    builtins, steering, here, repetition, texts         the notation's built-ins
    terminal, modules                                   a run's own input, output, random numbers and clocks
    queries, read_only, final_state, answers, forked    results, each of which sees the final state
    reusable, renewal, inlining, digits, early_errors   one machine for many calls of a `Program`
"""
