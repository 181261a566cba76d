"""The REPL and its debugger.

Lines come from the `console` and its `editor`, or from a host through a `session`. A `conversation` obeys them, and its
`workspace` keeps the program and its run. Beneath those, `scanner` and `joining` make entries into one program, and
`timeline` moves a `stepper` back and forth through its run.
"""
