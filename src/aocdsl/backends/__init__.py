"""The bundled backends: plain typed classes, one a file, that know no grammar and import nothing of the engine."""

BUNDLED = {
    "Automaton": "automaton",
    "Clocks": "clocks",
    "Graph": "graph",
    "Grid": "grid",
    "HexWalker": "hex_walker",
    "Lcg": "lcg",
    "Memory": "memory",
    "Ring": "ring",
    "Stacks": "stacks",
    "Turtle": "turtle",
}
