class CycleError(ValueError):
    pass


class TopologicalSorter(_Closed):
    """Nodes become ready in the order that Python's do: that of first mention, and then that of their edges."""

    def __init__(self, graph=None):
        self._waits = {}  # For each node, how many it is still waiting for.
        self._followers = {}
        self._ready, self._given = [], {}
        self._is_prepared = self._has_started = False
        if graph is not None:
            for node, predecessors in graph.items():
                self.add(node, *predecessors)

    def _meet(self, node):
        if node not in self._waits:
            self._waits[node], self._followers[node] = 0, []

    def _require_prepared(self):
        if not self._is_prepared:
            raise ValueError("prepare() must be called first")

    def add(self, node, *predecessors):
        if self._is_prepared:
            raise ValueError("Nodes cannot be added after a call to prepare()")
        self._meet(node)
        for each in predecessors:
            self._meet(each)
            self._waits[node] += 1
            self._followers[each].append(node)

    def _release(self, node, waits, ready):
        for each in self._followers[node]:
            waits[each] -= 1
            if not waits[each]:
                ready.append(each)

    def prepare(self):
        if self._is_prepared and ops.python_version() < 314:
            raise ValueError("cannot prepare() more than once")
        if self._has_started:
            raise ValueError("cannot prepare() after starting sort")
        self._is_prepared = True
        self._ready = [node for node, count in self._waits.items() if not count]
        waits, reached = dict(self._waits), list(self._ready)
        for node in reached:
            self._release(node, waits, reached)
        if len(reached) < len(waits):
            raise CycleError("nodes are in a cycle", self._cycle())

    def _cycle(self):
        seen = set()
        for first in self._waits:
            path, rests = [], [iter([first])]
            while rests:
                for node in rests[-1]:
                    if node in path:
                        return [*path[path.index(node) :], node]
                    if node not in seen:
                        seen.add(node)
                        path.append(node)
                        rests.append(iter(self._followers[node]))
                        break
                else:
                    rests.pop()
                    del path[-1:]
        return []

    def get_ready(self):
        self._require_prepared()
        ready, self._ready = self._ready, []
        self._has_started |= bool(ready)
        self._given.update(dict.fromkeys(ready))
        return tuple(ready)

    def done(self, *nodes):
        self._require_prepared()
        for node in nodes:
            if node not in self._waits:
                raise ValueError(f"node {node!r} was not added using add()")
            if node not in self._given:
                is_early = self._waits[node] or node in self._ready
                fault = "not passed out (still not ready)" if is_early else "already marked done"
                raise ValueError(f"node {node!r} was {fault}")
            del self._given[node]
            self._release(node, self._waits, self._ready)

    def is_active(self):
        self._require_prepared()
        return bool(self._ready or self._given)

    __bool__ = is_active

    def static_order(self):
        return _in_order(self)


def _in_order(sorter):
    for _ in range(1):  # The library's generators run up to their first loop when they are made.
        sorter.prepare()
    while sorter.is_active():
        group = sorter.get_ready()
        yield from group
        sorter.done(*group)
