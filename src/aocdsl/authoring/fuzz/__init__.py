"""Testing a language on programs made from its grammar."""
