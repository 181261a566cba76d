"""Ring, Stacks, Graph and Memory, against plain lists, sets and dicts."""

import random

import pytest

import aocdsl
from aocdsl.backends.graph import Graph
from aocdsl.backends.memory import Memory
from aocdsl.backends.ring import Ring
from aocdsl.backends.stacks import Stacks


@pytest.fixture(params=range(10))
def rng(request):
    return random.Random(request.param)


def test_ring(rng):
    size = rng.randint(1, 9)
    model = list(range(size))
    ring = Ring(model)
    for fresh in range(100, 200):
        i, j, by = rng.randrange(size), rng.randrange(size), rng.randint(-20, 20)
        match rng.randrange(5):
            case 0:
                ring.rotate(by)
                model = [model[(position - by) % size] for position in range(size)]
            case 1:
                ring.swap(i, j)
                model[i], model[j] = model[j], model[i]
            case 2:
                ring.swap_items(model[i], model[j])
                model[i], model[j] = model[j], model[i]
            case 3:
                span = [(by + offset) % size for offset in range(rng.randint(0, size))]
                ring.reverse(by, len(span))
                for position, item in zip(span, [model[position] for position in reversed(span)], strict=True):
                    model[position] = item
            case 4:
                ring[i] = model[i] = fresh
        assert ring.items() == ring.snapshot() == model
        assert (len(ring), ring[i], ring.index(model[j]), 0 in ring) == (size, model[i], j, 0 in model)


def test_an_empty_ring_can_turn():
    ring = Ring([])
    ring.rotate(3)
    ring.reverse(0, 0)
    assert ring.items() == []


def test_stacks(rng):
    stacks, model = Stacks(2), {0: [], 1: [], 7: []}
    for item in range(200):
        stacks.add(7)
        here, there = rng.choices(list(model), k=2)
        count = rng.randint(0, len(model[here]))
        match rng.randrange(5):
            case 0 | 1:
                stacks.push(here, item)
                model[here].append(item)
            case 2 if model[here]:
                assert stacks.top(here) == stacks.pop(here) == model[here].pop()
            case 3:
                stacks.move(count, here, there)
                for _ in range(count):
                    model[there].append(model[here].pop())
            case 4:
                stacks.move(count, here, there, together=True)
                kept = len(model[here]) - count
                model[here], lifted = model[here][:kept], model[here][kept:]
                model[there] += lifted
        assert {number: stacks.items(number) for number in stacks.numbers()} == model
        assert stacks.tops() == [stack[-1] for stack in model.values() if stack]
        assert (len(stacks), stacks.height(here), 7 in stacks, 2 in stacks) == (3, len(model[here]), True, False)


def test_graph(rng):
    graph, groups = Graph(), []
    for _ in range(30):
        node, other, lone = rng.choices(range(40), k=3)
        graph.link(node, other)
        graph.add(lone)
        for joined in ({node, other}, {lone}):
            touched = [group for group in groups if group & joined]
            groups = [group for group in groups if not group & joined] + [joined.union(*touched)]
        assert sorted(map(sorted, graph.groups())) == sorted(map(sorted, groups))
        assert (graph.group_count(), len(graph)) == (len(groups), sum(map(len, groups)))
        assert (graph.group_size(lone), graph.connected(lone, node)) == (len(groups[-1]), node in groups[-1])
        assert (0 in graph) == any(0 in group for group in groups)


def test_a_large_graph_takes_equal_nodes_for_the_same(rng):
    nodes = [*rng.sample(range(-50, 12_000), 5000), 2**61, 2**70, 0.5, "a", (1, 2)]
    rng.shuffle(nodes)
    graph = Graph()
    for node in nodes:
        graph.link(node, float(node) if isinstance(node, int) else node)
    assert graph.groups() == [[node] for node in nodes]
    assert [node for node in range(-60, 12_010) if node in graph] == sorted({*nodes} & {*range(-60, 12_010)})


@pytest.mark.parametrize(
    ("kind", "node"), [("int", "n"), ("str", "str(n)"), ("float", "n / 2"), ("tuple[int, int]", "n, 1")]
)
def test_a_large_graph_of_any_nodes(engine, kind, node):
    language = aocdsl.loads(f"""
        //@ state graph = Graph[{kind}]()
        //@ def node(n): return {node}
        //@ on start(size):
        //@   for n in range(size):
        //@     graph.link(node(n * 7 % size), node((n * 7 + 3) % size))
        //@ result groups = graph.group_count(), graph.group_size(node(1)), len(graph), node(9000) in graph
        start: INT
        %import common.INT
    """)
    assert language.run("9000", engine=engine).results["groups"] == (3, 3000, 9000, False)


def test_memory():
    memory = Memory()
    memory["b"] += 2
    memory["a"] = 0
    memory["b"] -= 5
    assert (memory["b"], memory["unset"], "a" in memory, "unset" in memory) == (-3, 0, True, False)
    assert (memory.keys(), memory.values(), len(memory)) == (["b", "a"], [-3, 0], 2)
    memory.clear()
    assert (memory["b"], len(memory)) == (0, 0)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Ring([1, 2])[2], "no position 2"),
        (lambda: Ring([1, 2]).swap(0, -1), "no position -1"),
        (lambda: Ring([1, 2]).reverse(0, 3), "cannot reverse 3"),
        (lambda: Stacks(1).pop(0), "cannot take 1 from stack 0"),
        (lambda: Stacks(1).push(1, "a"), "no stack 1"),
        (lambda: Stacks(1).move(0, 0, 1), "no stack 1"),
        (lambda: Stacks(2).move(-1, 0, 1), "cannot move -1"),
        (lambda: Graph().group_size(5), "no node 5"),
    ],
)
def test_refusals(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse()
