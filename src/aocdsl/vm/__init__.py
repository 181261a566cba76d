"""The engine that defines the meaning: Lark's parser, one generic visitor, and action code run as Python."""
