"""The type checker: Python syntax trees in, typed `ir` out.

`checker.Checker` keeps the functions and backends of one language. `body.Body` checks one function, and hands each
kind of syntax to the module named after it.
"""
