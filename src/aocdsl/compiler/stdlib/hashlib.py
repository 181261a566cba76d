"""Puzzles ask for millions of MD5 sums, so those are worked out here. Python does the others."""

from math import sin

_LONGEST = 500  # Python is quicker at more bytes than this.
_MASK = 2**32 - 1
_SINES = [int(abs(sin(number + 1)) * 2**32) for number in range(64)]
_TURNS = [7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21]


def _mixed(state, words, start):
    a, b, c, d = state
    for step in range(64):
        if step < 16:
            blend, index = b & c | ~b & d, step
        elif step < 32:
            blend, index = d & b | ~d & c, 5 * step + 1
        elif step < 48:
            blend, index = b ^ c ^ d, 3 * step + 5
        else:
            blend, index = c ^ (b | ~d), 7 * step
        total = a + blend + _item(_SINES, step) + _item(words, start + (index & 15)) & _MASK
        turn = _item(_TURNS, step >> 4 << 2 | step & 3)
        a, d, c, b = d, c, b, b + (total << turn | total >> 32 - turn) & _MASK
    return state[0] + a & _MASK, state[1] + b & _MASK, state[2] + c & _MASK, state[3] + d & _MASK


def _md5(data):
    if len(data) > _LONGEST:
        return _host("", "md5", data)
    words = [0] * ((len(data) + 72) // 64 * 16)
    for index in range(len(data)):
        words[index >> 2] |= _small(_byte_at(data, index)) << 8 * (index & 3)
    words[len(data) >> 2] |= 0x80 << 8 * (len(data) & 3)
    words[-2], words[-1] = len(data) * 8 & _MASK, len(data) >> 29
    state = 0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476
    for start in range(0, len(words), 16):
        state = _mixed(state, words, start)
    digest = [0] * 16
    for index in range(16):
        digest[index] = state[index >> 2] >> 8 * (index & 3) & 255
    return _raw_of(digest)


class _Md5:
    name = "md5"
    digest_size = 16
    block_size = 64

    def __init__(self, data):
        self._data = ""  # A raw string.
        if data is not _ABSENT:
            self.update(data)

    def update(self, data, /):
        if ops.is_python(data):
            self._data += _raw_of(
                [_int_of(each) for each in _as_python(_python(".tobytes", _python("memoryview", data)))]
            )
        elif isinstance(data, _Bytes):
            self._data += _raw(data)
        else:
            ops.fault("real('hashlib', 'md5')(a)", data)

    def copy(self):
        return _Md5(_record(bytes, self._data))

    def digest(self):
        return _record(bytes, _md5(self._data))

    def hexdigest(self):
        return _in_hex(_md5(self._data))


def md5(data=_ABSENT, /, *, usedforsecurity=True):
    return _python("hashlib.md5", data) if ops.is_python(data) else _Md5(data)
