"""Automaton, Lcg and Clocks, against working out one step at a time."""

import math
import random

import pytest

from aocdsl.backends.automaton import Automaton
from aocdsl.backends.clocks import Clocks
from aocdsl.backends.lcg import Lcg


@pytest.mark.parametrize("size", [0, 1, 59, 60, 61, 120, 125])
def test_automaton_under_every_rule(size):
    rng = random.Random(size)
    for rule in range(256):
        automaton, row, left_behind = Automaton(rule), [rng.random() < 0.5 for _ in range(size)], 0
        for alive in row:
            automaton.append(alive)
        for _ in range(3):
            left_behind += sum(row)
            padded = [0, *row, 0]
            row = [rule >> 4 * padded[i] + 2 * padded[i + 1] + padded[i + 2] & 1 for i in range(size)]
        assert automaton.advance(2) + automaton.advance() == left_behind
        assert [automaton[index] for index in range(len(automaton))] == row
        assert (automaton.count(), automaton.generation) == (sum(row), 3)


@pytest.mark.parametrize("size", [0, 1, 2, 59, 60, 61, 119, 120, 121])
def test_a_long_advance_equals_shorter_ones(size):
    rng = random.Random(size)
    for rule in range(256):
        leaping, stepping = Automaton(rule), Automaton(rule)
        for alive in rng.choices([False, True], k=size):
            leaping.append(alive)
            stepping.append(alive)
        assert leaping.advance(101) == stepping.advance(50) + stepping.advance(51)
        assert [leaping[index] for index in range(size)] == [stepping[index] for index in range(size)]
        assert leaping.count() == stepping.count()


@pytest.mark.parametrize("modulus", [1, 1000, 2**31 - 1, 2**32])
def test_lcg(modulus):
    rng = random.Random(modulus)
    for _ in range(200):
        value, multiplier, increment = (rng.choice([-1, 0, 1, rng.randrange(2**33)]) for _ in range(3))
        generator = Lcg(value, multiplier, modulus, increment)
        for _ in range(5):
            value = (value * multiplier + increment) % modulus
            assert generator.next() == generator.value == value


def test_lcg_multiples():
    picky, plain = Lcg(1, 48271, 2**31 - 1), Lcg(1, 48271, 2**31 - 1)
    wanted = [value for value in (plain.next() for _ in range(200)) if value % 6 == 0]
    assert [picky.next_multiple(6) for _ in wanted] == wanted != []


def test_lcg_multiples_follow_every_change_between_calls():
    rng, picky, plain = random.Random(0), Lcg(1, 48271, 2**31 - 1), Lcg(1, 48271, 2**31 - 1)
    changes = [{}, {"value": 5}, {"multiplier": 16807}, {"multiplier": 48271}, {"increment": 0}, {"increment": 7}]
    changes += [{"modulus": 10**9 + 7}, {"modulus": 2**31 - 1}]
    for _ in range(400):
        factor = rng.choice([1, 3, 4])
        for _ in range(rng.randrange(40)):
            wanted = next(value for value in iter(plain.next, None) if value % factor == 0)
            assert picky.next_multiple(factor) == picky.value == wanted
        assert rng.randrange(2) or picky.next() == plain.next()
        change = rng.choice(changes)
        for each in (picky, plain):
            vars(each).update(change)


def test_lcg_multiples_come_from_a_subclasss_own_steps():
    class Counter(Lcg):
        def next(self):
            self.value += 1
            return self.value

    counter = Counter(0, 48271, 2**31 - 1)
    assert [counter.next_multiple(2) for _ in range(50)] == list(range(2, 102, 2))


@pytest.mark.parametrize("most_candidates", [2, 1 << 16])
def test_clocks(most_candidates, monkeypatch):
    monkeypatch.setattr("aocdsl.backends.clocks.MOST_CANDIDATES", most_candidates)
    rng = random.Random(0)
    for _ in range(200):
        clocks = Clocks()
        rules = [(rng.randint(1, 8), rng.randint(-9, 9), rng.random() < 0.3) for _ in range(rng.randint(0, 6))]
        for period, remainder, is_required in rules:
            (clocks.require if is_required else clocks.forbid)(period, remainder)
        times = range(math.lcm(*(rule[0] for rule in rules)))
        allowed = [time for time in times if all(((time - at) % period == 0) == hit for period, at, hit in rules)]
        assert list(filter(clocks.allows, times)) == allowed
        if allowed:
            assert clocks.first_allowed() == allowed[0]
        else:
            with pytest.raises(ValueError, match="there is none"):
                clocks.first_allowed()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Automaton(256), "0 to 255"),
        (lambda: Automaton(90)[0], "no cell 0"),
        (lambda: Lcg(1, 1, 0), "must be positive"),
        (lambda: Lcg(1, 1, 10).next_multiple(2), "never gives"),
        (lambda: Clocks().forbid(0, 0), "must be positive"),
    ],
)
def test_refusals(misuse, message):
    with pytest.raises(ValueError, match=message):
        misuse()
