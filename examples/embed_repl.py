"""Give a program a command language of its own, and a REPL over its live objects.

Run `python examples/embed_repl.py`, and try `heat 30`, `3 times { heat 5 log }`, `:undo` and `:results`.
"""

import aocdsl

KILN = """
//@ state kiln = Kiln()

start: order*
order: "heat" INT                 -> heat
     | "cool" INT                 -> cool
     | "log"                      -> log
     | INT "times" "{" orders "}" -> times
orders: order*

//@ on heat(degrees): kiln.change(degrees)
//@ on cool(degrees): kiln.change(-degrees)
//@ on log():         emit(f"the kiln is at {kiln.reading()}\\n")
//@ on times(count, orders: Block):
//@   for _ in range(count):
//@     orders()

//@ result temperature = kiln.reading()

%import common (INT, WS)
%ignore WS
"""


class Kiln:
    """Stands for a device: what it does cannot be done twice, so the session runs each entry once."""

    def __init__(self) -> None:
        self.degrees = 20

    def change(self, degrees: int) -> None:
        if self.degrees + degrees > 1300:
            raise ValueError("the kiln cannot go above 1300 degrees")
        self.degrees += degrees
        print(f"(the element is set to {self.degrees})")

    def reading(self) -> int:
        return self.degrees

    # These two are optional. With them, :undo and :back work, and a failed entry is taken back.
    def snapshot(self) -> int:
        return self.degrees

    def restore(self, degrees: int) -> None:
        self.degrees = degrees


def main() -> None:
    kiln = Kiln()
    language = aocdsl.loads(KILN, backends=[Kiln], filename="kiln.lark")
    session = aocdsl.Session(language, state={"kiln": kiln})

    print(session.feed("heat 80"), end="")  # The host feeds lines itself,
    aocdsl.interact(session)  # and then lets its user carry on.

    print(f"The kiln was left at {kiln.degrees} degrees.")


if __name__ == "__main__":
    main()
