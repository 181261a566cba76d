"""Values that are only borrowed, lent or moved, beside code that lets go of their last holder."""


class Link:
    def __init__(self, label, following=None):
        self.label = label * 9  # Too long to live in a word.
        self.following = following

    def renew(self):
        old = self.label
        self.__init__("n")
        return old


class Twice(Link):
    def __init__(self, label):
        self.label = label * 8
        first = self.label
        super().__init__("s")
        self.both = first + self.label


def chain(labels):
    head = None
    for label in labels:
        head = Link(label, head)
    return head


def last(link):
    while link.following:
        link = link.following
    return link


def cut():
    global kept
    kept.following = None
    kept = chain("xy")
    return "!" * 9


def first_label():
    return kept.label


def either(rows, fallback):
    return rows[0] if rows else fallback


def pair_or_none(link, is_wanted):
    pair = (link.label, link) if is_wanted else None
    return pair


def through_a_temporary():
    label = chain("pq").following.label
    other = chain("rs")
    inner = other.following
    other = chain("tu")
    return label + inner.label + other.label


def swapped(a, b, times):
    for _ in range(times):
        a, b = b, a + "."
    return a, b


def walk_while_dropping():
    global rows
    seen = []
    for row in rows:
        rows = []
        seen.append(row[0])
    return seen


def passed_on(text):
    error = ValueError(text * 5)
    try:
        try:
            raise error
        finally:
            print(error)
    except ValueError as caught:
        print(caught is error)
    return error


kept = chain("abc")
print(last(kept).label + cut(), last(chain("de")).label)
print(first_label() + cut(), (last(kept), cut())[0].label, [kept.following, cut()][0].label)
print(kept.label + kept.renew(), Twice("t").both)
print(either([kept.label + "?"], "") + cut(), either([], kept.label + "?") + cut())
print(pair_or_none(chain("v"), True)[1].label, pair_or_none(kept, False), through_a_temporary())
print(swapped("a" * 9, "b" * 9, 3))
rows = [["r" * 9 + str(number)] for number in range(3)]
print(walk_while_dropping(), rows)
print(repr(passed_on("no")))

# A text's hash is kept with it, and must follow the text as that grows in place.
text, sizes = "k" * 9, {}
for _ in range(3):
    text += "k"
    print(text in sizes, {"k" * 11: "found"}.get(text), (text, 1) in {("k" * 12, 1)})

# Neither chain may be freed by recursion.
nested = []
for _ in range(3000):
    nested = [nested, None]
kept, nested = chain("z" * 3000), []
kept = chain("end")
print(len(nested), last(kept).label)
