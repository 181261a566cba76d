"""CPython's Mersenne Twister and its ways of using that, so that a seed gives the same run on both engines."""

from bisect import bisect
from collections.abc import Sequence
from copy import deepcopy
from itertools import accumulate
from math import tau

_WORDS = 624
_SHIFT = 397
_MASK = 2**32 - 1


class Random(_Closed):
    def __init__(self, x):
        self._state = _seeded(x)  # 624 words, followed by the index of the next one to use.
        self._spare = None  # `gauss` makes two numbers at a time.

    def seed(self, a):
        self._state, self._spare = _seeded(a), None

    def __copy__(self):
        return deepcopy(self)

    def _word(self):
        state = self._state
        if state[_WORDS] == _WORDS:
            _twist(state)
        word = state[state[_WORDS]]
        state[_WORDS] += 1
        word ^= word >> 11
        word ^= word << 7 & 0x9D2C5680
        word ^= word << 15 & 0xEFC60000
        return word ^ word >> 18

    def random(self):
        return ((self._word() >> 5) * 2**26 + (self._word() >> 6)) / 2**53

    def getrandbits(self, k: int, /):
        if k < 0:
            ops.fault("real('random', 'getrandbits')(-1)")
        number = 0
        for low in range(0, k, 32):
            number |= self._word() >> max(32 - (k - low), 0) << low
        return number

    def _below(self, limit):
        while (drawn := self.getrandbits(limit.bit_length())) >= limit:
            pass
        return drawn

    def randrange(self, start, stop=None, step=1):
        if step == 0 or (stop is None and not (type(step) is int and step == 1)):
            ops.fault("real('random', 'randrange')(1, 1, 0)") if stop is not None else ops.fault(
                "real('random', 'randrange')(1, step=2)"
            )
        if not (choices := range(start) if stop is None else range(start, stop, step)):
            _raise_as(
                ValueError,
                "real('random', 'randrange')(x, y, z)",
                _index(start),
                None if stop is None else choices.stop,
                choices.step,
            )
        return choices[self._below(choices._length())]

    def randint(self, a, b):
        if _index(a) > _index(b):
            _raise_as(ValueError, "real('random', 'randint')(x, y)", _index(a), _index(b))
        return _index(a) + self._below(_index(b) - a + 1)

    def uniform(self, a, b):
        return a + (b - a) * self.random()

    def gauss(self, mu=0.0, sigma=1.0):
        drawn, self._spare = self._spare, None
        if drawn is None:
            angle, radius = self.random() * tau, _sqrt(-2.0 * _libm_log(1.0 - self.random()))
            drawn, self._spare = _cos(angle) * radius, _sin(angle) * radius
        return mu + drawn * sigma

    def expovariate(self, lambd):
        return -_libm_log(1.0 - self.random()) / lambd

    def choice(self, seq):
        return seq[self._below(len(seq))] if len(seq) else ops.fault("real('random', 'choice')(())")

    def shuffle(self, x):
        for index in reversed(range(1, len(x))):
            other = self._below(index + 1)
            x[index], x[other] = x[other], x[index]

    def choices(self, population, weights=None, *, k=1):
        size = len(population)
        if weights is None:
            return [population[_floor(self.random() * size)] for _ in range(k)]
        sums = list(accumulate(weights))
        if len(sums) != size:
            ops.fault("real('random', 'choices')((), [1])")
        if not 0 < sums[-1] < 1e400:
            _raise_as(ValueError, "real('random', 'choices')([0], [x])", float(sums[-1]))
        return [population[bisect(sums, self.random() * sums[-1], 0, len(sums) - 1)] for _ in range(k)]

    def sample(self, population: Sequence, k: int):
        size = len(population)
        if not 0 <= k <= size:
            ops.fault("real('random', 'sample')((), 1)")
        if size > 21 + (4 ** _ceil(_libm_log(k * 3) / _libm_log(4)) if k > 5 else 0):
            chosen = {}
            while len(chosen) < k:
                chosen[self._below(size)] = None
            return [population[index] for index in chosen]
        pool, taken = list(population), []
        for left in range(size, size - k, -1):
            index = self._below(left)
            taken.append(pool[index])
            pool[index] = pool[left - 1]
        return taken


def _seeded(seed):
    if seed is None:
        ops.unsupported("a generator is compiled only with a seed")
    if type(seed) is int and 0 <= seed <= _MASK:
        return _seeded_by_word(seed)
    return _host_list(0, "random_state", seed)


def _seeded_by_word(seed):
    state = [19650218] * _WORDS + [_WORDS]
    first = last = state[0]
    for index in range(1, _WORDS):  # CPython's first two loops, as one.
        first = 1812433253 * (first ^ first >> 30) + index & _MASK
        state[index] = last = (first ^ (last ^ last >> 30) * 1664525) + seed & _MASK
    state[1] = last = (state[1] ^ (last ^ last >> 30) * 1664525) + seed & _MASK
    for index in range(2, _WORDS):
        state[index] = last = (_item(state, index) ^ (last ^ last >> 30) * 1566083941) - index & _MASK
    state[0], state[1] = 0x80000000, (state[1] ^ (last ^ last >> 30) * 1566083941) - 1 & _MASK
    return state


def _twist(state):
    """Make the next 624 words."""
    state[_WORDS] = 0
    for index in range(_WORDS):
        mixed = _item(state, index) & 0x80000000 | _item(state, index + 1 if index + 1 < _WORDS else 0) & 0x7FFFFFFF
        far = _item(state, index + _SHIFT if index < _WORDS - _SHIFT else index + _SHIFT - _WORDS) & _MASK
        state[index] = far ^ mixed >> 1 ^ (mixed & 1) * 0x9908B0DF


_SHARED = Random(_host(0, "seed"))
seed = _SHARED.seed
random = _SHARED.random
getrandbits = _SHARED.getrandbits
randrange = _SHARED.randrange
randint = _SHARED.randint
uniform = _SHARED.uniform
gauss = _SHARED.gauss
expovariate = _SHARED.expovariate
choice = _SHARED.choice
shuffle = _SHARED.shuffle
choices = _SHARED.choices
sample = _SHARED.sample
