from collections import OrderedDict
from functools import total_ordering


class AlwaysEqual:
    def __eq__(self, other): return True

class AlwaysUnequal:
    def __ne__(self, other): return "unequal"

class Undecided:
    def __init__(self, name): self.name = name
    def __eq__(self, other):
        print(self.name, "==")
        return NotImplemented

class EqualList(list):
    def __eq__(self, other): return True

class Items(list): pass
class Count(int): pass

class Teller:
    def __eq__(self, other): return type(other).__name__
    def __gt__(self, other): return type(other).__name__
    def __radd__(self, other): return "reflected"
    def __iter__(self): return iter([1])

class Measure(float):
    def __gt__(self, other): return "measure"

class Adder(list):
    def __iadd__(self, other): return "added"

class SubAdder(Adder): pass

class Backwards(int):
    __lt__ = lambda self, other: int(self) > int(other)

class Zero:
    def __lt__(self, other): return 0

class Loud:
    def __init__(self, truth): self.truth = truth
    def __bool__(self):
        print("asked")
        return self.truth

@total_ordering
class Ranked:
    def __init__(self, rank): self.rank = rank
    def __eq__(self, other): return isinstance(other, Ranked) and self.rank == other.rank
    def __lt__(self, other): return self.rank < other.rank if isinstance(other, Ranked) else NotImplemented

class Top:
    def __le__(self, other): return "le"
    def __ge__(self, other): return "ge"
    def __lt__(self, other): return "lt"
    def __gt__(self, other): return "gt"

class Hashed:
    def __init__(self, code): self.code = code
    def __hash__(self): return self.code

class Wrong:
    def __init__(self, value): self.value = value
    def __len__(self): return self.value
    def __repr__(self): return self.value
    def __contains__(self, item): return self.value
    def __iter__(self): return self.value

class Reflecting(int):
    def __rsub__(self, other): return "reflected"
    def __gt__(self, other): return "greater"
    def __mul__(self, other): return NotImplemented

def added(one, other):
    one += other
    return one

def among_many(index):
    values = [1, "a", None, 2.0, AlwaysUnequal()]
    return values[index] != values[index - 1]

AlwaysEqual() != AlwaysUnequal(), AlwaysUnequal() != AlwaysEqual(), 1 != AlwaysEqual(), AlwaysEqual() != 1
Undecided("a") != Undecided("b"), Undecided("a") != AlwaysUnequal(), Undecided("a") != AlwaysEqual()
EqualList([1]) != [2], EqualList([1]) == [2], [2] != EqualList([1]), Items([1]) != [1], Items([1]) != 1
Items() == Teller(), Items() < Teller(), Count(1) == Teller(), Count(1) < Teller()
Count(1) < Measure(2.0), 1 < Measure(2.0), Count(1) < 2.0
among_many(4), among_many(1)
added([], Teller()), added(SubAdder(), [1]), added(Items([1]), [2])
Backwards(1) < Backwards(2), sorted([Backwards(1), Backwards(2)])
Zero() < 1 < 2, 1 < 2 < 3, 2 < 1 < 3
(Loud(False) and 1 and 2 and 3).truth, (Loud(True) or 1 or 2 or 3).truth, 0 or "" or None or 4, 1 and 2 and [] and 3
Ranked(1) <= Ranked(1), Ranked(1) > Ranked(2), Ranked(2) >= Ranked(1)
Ranked(1) <= Top(), Ranked(1) > Top(), Ranked(1) >= Top()
Ranked(1) > 1
hash(Hashed(-1)), hash(Hashed(True))
hash(Hashed("a"))
len(Wrong(-1))
len(Wrong(True)), 1 in Wrong("yes"), 1 not in Wrong([])
bool(Wrong("a"))
repr(Wrong(1))
[each for each in Wrong([1])]
{**[(1, 2)]}
{**{1: 2}, 3: 4}
1 - Reflecting(1), 1.0 - Reflecting(1), True - Reflecting(1), Count(3) - Reflecting(1), Measure(3) - Reflecting(1)
1 < Reflecting(0), 1.0 < Reflecting(0), Count(1) < Reflecting(0)
Reflecting(2) * 3, Reflecting(2) * 1.5, 3 * Reflecting(2), Count(2) ** Count(3), Count(6) & Count(3)
[added([1], each) for each in ([2], (3,))]


class Sevens(dict):
    def __getitem__(self, key): return 7

class Joiner(dict):
    def __ror__(self, other): return "joined"

def joined_in_place(table, other):
    table |= other
    return table

OrderedDict(Sevens(a=1), b=2), OrderedDict(b=2) | Sevens(a=1), joined_in_place(OrderedDict(), Sevens(a=1))
{"a": 1} | OrderedDict(b=2), Sevens(a=1) | OrderedDict(b=2), {} | Joiner(), Sevens() | Joiner()
format(True, "d"), format(True, ">5"), format(False, ".1f")
