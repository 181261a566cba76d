"""The engine that defines the meaning: one generic visitor, and a file's Python run as it was written.

Start at `machine`, which takes a `world` of variables through a program.

    visitor, stages, calls, closures, blocks         compile a program's nodes to closures that call the actions
    compiled, instrument, builtins, steering         the file's Python with checks for limits, and its built-ins
    terminal, modules                                a run's own input, output, random numbers and clocks
    supervisor, meter, guards                        the limits
    queries, final_state, answers, forked            results, each of which sees the final state
"""
