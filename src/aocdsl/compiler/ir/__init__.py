"""The intermediate representation: procedures made of basic blocks, whose instructions work on typed registers."""
