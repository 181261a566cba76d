"""The REPL and its debugger.

Lines come from the `console` and its `editor`, or from a host through a `session`. A `conversation` obeys them, and
`joining` makes its entries into one program. The `workspace` keeps that program and its run, which is a `timeline` on
the VM, or `finished` where native code has taken over. A timeline pauses on a `strand` and goes back to `checkpoints`.
"""
