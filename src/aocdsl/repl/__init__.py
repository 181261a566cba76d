"""The REPL and its debugger.

`editor` reads lines at a terminal, `session` obeys them, and `workspace` keeps the program and its run. Beneath those,
`scanner` and `joining` make entries into one program, and `timeline` moves a `stepper` back and forth through its run.
"""
