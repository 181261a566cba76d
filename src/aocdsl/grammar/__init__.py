"""The Lark half of a language file: its tables, parsing with them, and the words for what does not parse."""
