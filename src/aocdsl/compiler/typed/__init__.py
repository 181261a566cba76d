"""The typed tree that the checker gives and native code is written from."""
