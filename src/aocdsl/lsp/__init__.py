"""The language server: `languages/` serves language files, and `programs/` the programs of one language.

The server's own process only reads text. Whatever may be slow, or may run a file's code, is left to a worker process.
The modules that workers import, `draft` and each `analysis`, know nothing of the protocol, which is slow to import.
"""
