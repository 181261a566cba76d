"""The REPL and its debugger.

Lines come from the `console` and its `editor`, or from a host program through a `session`. `dispatch` passes commands
to `commands`, and entries to the `conversation`, where `joining` makes them into one program. The `workspace` keeps
that program and its run, which is a `timeline` on the VM, or `finished` where native code has taken over. A timeline
pauses by running in a `coroutine`, and steps back by replaying from `checkpoints`.
"""
