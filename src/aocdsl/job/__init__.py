"""What both engines are given and owe: a program, its limits, its input and its output."""
